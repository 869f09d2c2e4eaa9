// What the runner and its parent agree on. process.go and memory.go hold the other side.
#pragma once

#include "counted.h"

enum { RequestFd = 3, ReplyFd = 4, MemoryFd = 5 };

// Device memory is one sparse file, mapped at Arena. An allocation starts on a
// granule and shares none with another. The first granules hold the parent's
// table of granules and the output of printf.
constexpr u64 Arena = 0x200000000000, ArenaSize = 1ul << 39;
constexpr u64 GranuleShift = 20, Granule = 1ul << GranuleShift, Granules = ArenaSize >> GranuleShift;
constexpr u64 FinishedAt = 3 << 20;  // the count of a launch's blocks that have ended, for showing progress
constexpr u64 OutputAt = 4 << 20, OutputSize = 8 << 20;

// After the Arena, the file has a bit for each of its bytes that has been written.
constexpr u64 FilledAt = ArenaSize, FileSize = FilledAt + ArenaSize / 8;

// An entry in the table is the count of usable bytes, with these flags. All of a Filled granule counts as written.
constexpr u32 OnHost = 1u << 31, ReadOnly = 1u << 30, Filled = 1u << 29, UsableBytes = Filled - 1;

struct Output {
  u64 length, dropped;
  char text[OutputSize - 16];
};

// A message is a kind, a length in bytes, and that many bytes.
// A launch goes on after Warned, which carries a text, and after WarpsApart, which carries two barriers' code addresses.
// Touched carries Pieces and Noted carries Notes; both come before Done. Blame asks who wrote an address in
// the last launch, and its Done carries a Party.
enum Message : u64 { Load = 1, Run, Done, Failed, Faulted, Fetch, Warned, WarpsApart, Counted, Touched, Noted, Blame };

// Load is this, then the variables, the patches and the shared object.
struct LoadRequest {
  u64 module, variables, patches, imageBytes;
};

// A Variable is thread-local in the module: a __shared__ array, which starts on a
// Slot so that a gap surrounds it, or something that the compiler added. Offsets
// count from the dynamic shared array.
constexpr u64 SlotShift = 16, Slot = 1ul << SlotShift, MaxDynamicShared = 4 * Slot - 4096;
struct Variable {
  long offset;
  u64 size, isShared;
};

// A Patch stores an address. Either side is in the module if it lies below Arena.
struct Patch {
  u64 where, value;
};

// sample.go describes these.
enum Sampling : u64 { Whole, IfLarge, OnStaleInput, OnStaleIndices };

// Run is this, then the indices of the kernel's shared variables, padded to an even count, then the arguments, and last the Sites.
struct RunRequest {
  u64 module, entry, grid[3], block[3], dynamicShared;
  u64 startNanos, clockHz, multiprocessors, heap, heapBytes;
  u64 workers, eager, variables, argumentBytes;
  u64 sites, restricted;  // the kernel has a __restrict__ parameter
  u64 sampling, kernel;   // in a whole program, the offset of the function that the entry calls
  Vectors vectors[4];
};

// Counted comes just before Done, which carries the count of blocks that ran side by side or as a sample, and the start
// and end of each range of mapped memory that was written.

enum Cause : u64 {
  BadAddress = 1, BadShared, BadAlignment, ConstantWrite, Race, BarrierSkipped, BarriersDiffer, LaneMissing,
  AssertFailed, Trapped, Crashed, DividedByZero, StackOverflow, StackSmashed, Stuck, BadFree, LocalAtomic,
  NoReturn, Panicked,
};

enum Kind : u8 { Read, Write, Atomic, Volatile, Claim };

// Faulted carries a Report. Code addresses are offsets in the module.
struct Report {
  u64 cause, block, thread;
  u64 address, size, kind;  // a shared address counts from the dynamic shared array
  u64 otherThread, otherKind, otherPc;
  u64 pcs[16];
  char text[512];
};

// A Mark is a way of using global memory. A Repeated store changes nothing. Added and Claimed are
// atomics, as Atomic and Claim are. Polled and Posted are a volatile load and store.
enum Mark : u8 { Loaded, Stored, Repeated, Added, Claimed, Polled, Posted, Marks };

// A Piece is rows of bytes in one allocation. A rough one has gaps.
struct Piece {
  u64 address, bytes, rows, pitch, mark, rough;
};

constexpr u64 Unknown = ~0ul;
struct Party {
  u64 block, thread, pc, mark;  // the block may be Unknown
};

// A Note is the first time in a launch that a place in the code did what earns a warning.
enum NoteCause : u8 { LostUpdate, Raced, Unset, UnsetShared, NoteCauses };
constexpr u32 MaxNotes = 256;
struct Note {
  u64 cause, address;  // as in a Report
  Party by, other;
};
