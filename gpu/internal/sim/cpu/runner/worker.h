// The state of a launch, and of each host thread that runs its blocks.
#pragma once

#include "pipe.h"

constexpr u32 MaxThreads = 1024, MaxWorkers = 16, MaxModules = 256;

// A card gives a thread at most 512 KiB of local memory. The rest is for the hooks.
// An odd count of pages spreads the stacks over all the sets of the processor's TLB.
constexpr u64 PageGuard = 64 << 10, StackSize = (580 << 10) + PageGuard;

struct Index {
  u32 x, y, z;
};

// What device code reads and counts directly.
#pragma GCC visibility push(default)
extern "C" {
__thread Index __gpunb_threadIdx, __gpunb_blockIdx, __gpunb_blockDim, __gpunb_gridDim;
__thread u64 __gpunb_context;  // stands for the turn of each loop that the thread is in
}
#pragma GCC visibility pop

struct Module {
  u64 base, end, writable;  // the image, and where its writable part starts
  char *(*dynamicShared)();
  Variable *variables;
  u64 variableCount;
  long firstSlot, slotCount;
};

static struct {
  RunRequest request;
  Module *module;
  void (*entry)(const char *);
  const u64 *variables;
  const char *arguments;
  const Site *sites;
  u32 threads, warps;
  u64 blocks;
} launch;

// Spin follows a thread that reads a clock again and again at one place.
struct Spin {
  u64 pc, start, last, stores;
  u64 before, after;  // the last two readings of an earlier thread there
  bool ladder;
};

// A barrier touches only the first cache line.
struct alignas(64) Thread {
  void *sp;  // null until the thread first waits
  Index index;
  u32 site;  // of the barrier that it waits at
  u32 pc;    // where it waits, as an offset in the module
  u32 stepPc;
  u32 acquired;   // everyone's accesses up to this time came before its own
  bool returned;  // it has run a return statement since its last barrier
  bool looped;    // it waits at or before the place of its last step
  bool vote;

  u8 op;  // the warp operation that it waits in, with its operands
  u32 mask, argument;
  u64 value, result;
  u32 warpSync;  // its warp's accesses up to this time came before its own
  char *stack;
  u64 waited, polled;
  Spin spin;
};

// Each field is a set of lanes.
struct Warp {
  u32 live, ready, inOp, stepping;
};

// Access is one thread's use of a word of shared memory.
struct Access {
  u32 time;
  u16 thread;
  u8 bytes;
  Kind kind;
  u32 pc;    // its low half
  u32 step;  // how many accesses the thread had made in its pass
};

struct Cell {
  Access write, read, earlierRead;
};

// SharedSlot is one Slot of the module's thread-local memory.
struct SharedSlot {
  u64 usable;
  Cell *cells;
};

struct PageMarks;
struct Shadow;

// Use is what a round has done in one granule.
struct Use {
  u32 limit;  // bytes that need no further checks
  u32 entry;  // from the parent's table; 0 before the first access
  u32 low, high;  // what was written, in mapped memory
  PageMarks **pages;
};

struct Worker {
  // The running thread.
  Thread *thread;
  u32 id;
  u32 scope;  // in a loop that a card unrolls: 1 + the context outside it
  u64 cycles, stores;
  u64 sharedSteps;  // since it last waited
  u64 moduleBase;

  // A pass runs each ready lane of one warp until it waits.
  u32 warp, passLanes, turns, passTime;

  u64 block, barriers, votes, polls, longestWait, longestSeen;
  bool fenced, spun, usedAtomics;
  bool parking;   // the block has left off at a barrier of its grid
  u64 parkAfter;  // the count of its own barriers with which it will; 0 for none
  u32 tiles[32];  // arrivals at each tile of 64 threads or more, as a binary heap
  u32 time, barrierTime;

  u64 sharedBase, sharedSpan;
  char *dynamicShared;
  SharedSlot *slots;
  Cell *cells;
  u64 cellCount;
  struct {
    u64 address, size, pc, steps;
    u8 old[256];
  } pending;

  Use *uses;
  u32 *used, usedCount;

  bool speculating;
  Shadow *round;  // what it has done in this round

  char *stacks;
  u32 stacksMade, stacksFree;
  void *home;  // the host thread's own stack, while a block runs

  Warp warps[MaxThreads / 32];
  char *freeStacks[MaxThreads];
  Thread threads[MaxThreads + 4];  // the last are only looked at
};

static __thread Worker w;

INLINE bool inArena(u64 address) { return address - Arena < ArenaSize; }
INLINE bool inShared(u64 address) { return address - w.sharedBase < w.sharedSpan; }

// reserve returns zeroed memory that costs nothing until it is touched.
template <class T> static T *reserve(u64 count) {
  void *p = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (p == MAP_FAILED) die("reserving memory");
  return (T *)p;
}
