// Barriers that are wider than a warp and not the block's own: of a tile, and of the whole grid.
//
// Blocks run one after another, so a block that comes to a grid's barrier is parked: its threads,
// their stacks and its shared memory are copied away. When all are parked, each in turn is copied back
// to the same addresses, and runs to the next such barrier.
#pragma once

#include "wait.h"

// An H200 takes this long for a barrier of a grid with a block on each multiprocessor.
constexpr u64 GridBarrierCycles = 2000;

// __gpunb_yield lets other warps run before this one goes on, so that a wait for them takes few turns.
HOOK void __gpunb_yield() { w.turns = MaxTurns; }

static void meetTile(u32 size, u64 pc) {
  u32 members = least(size, launch.threads - (w.id & -size)), &arrived = w.tiles[(MaxThreads + w.id) / size];
  for (u32 all = (arrived++ / members + 1) * members; arrived < all; __gpunb_yield(), step(pc))
    if (++w.polls > MaxPolls) failAssertion("every thread of a tile reaches its sync, shuffle or reduction", pc);
  w.polls = 0;
}

// __gpunb_tile is a barrier and a shuffle for a tile of 64 threads or more.
HOOK u64 __gpunb_tile(u32 size, u64 value, u32 source) {
  follow(Fences, 0, 0, CALLER);
  w.thread->value = value;
  meetTile(size, CALLER);
  value = w.threads[(w.id & -size) + source % size].value;
  acquire();
  meetTile(size, CALLER);
  return value;
}

struct Parked {
  Parked *next;
  u64 block;
  char state[];
};

static struct {
  Parked *first, **end = &first;
  u64 count;
  bool incomplete;  // a block has ended while others wait for it
} parked;

// eachPart visits all that a block needs to go on. What tells the size of a part comes before it.
template <class Visit> static void eachPart(Visit visit) {
  auto whole = [&](auto &...parts) { (visit((char *)&parts, sizeof parts), ...); };
  whole(w.id, w.warp, w.passLanes, w.turns, w.barriers, w.longestWait, w.longestSeen, w.tiles, w.warps, g.startTime, tally.block);
  visit((char *)w.threads, launch.threads * sizeof(Thread));
  for (Thread *t = w.threads; t < w.threads + launch.threads; t++)
    if (char *sp = (char *)t->sp) visit(sp, stackTop(sp) - sp);
  eachSharedArray(visit);
}

static void parkIfWaiting() {
  if (!w.parking) return;
  u64 size = sizeof(Parked);
  eachPart([&](char *, u64 n) { size += n; });
  Parked *p = (Parked *)malloc(size);
  if (!p) die("keeping the blocks that wait for their grid");
  *p = {nullptr, w.block}, *parked.end = p, parked.end = &p->next, parked.count++;
  char *at = p->state;
  eachPart([&](char *part, u64 n) { at = (char *)mempcpy(at, part, n); });
  for (Thread *t = w.threads; t < w.threads + launch.threads; t++)
    if (t->sp) w.freeStacks[w.stacksFree++] = stackTop((char *)t->sp), t->sp = nullptr;
}

// __gpunb_grid_barrier is first the block's barrier. The first thread to leave that takes the whole block home.
HOOK void __gpunb_grid_barrier(u32 site) {
  inOrder();
  if (launch.blocks * launch.threads > launch.request.multiprocessors * 2 * MaxThreads)
    failAssertion("a grid that synchronises fits on the card all at once", CALLER);
  Thread &t = *w.thread;
  t.site = site, t.returned = false, t.stepPc = 0;
  w.parkAfter = w.barriers + 1;
  wait(CALLER);
  if (w.parkAfter != w.barriers) return;
  w.parking = w.usedAtomics = true;
  u64 context = __gpunb_context, scope = w.scope, cycles = w.cycles, stores = w.stores;
  setAside(), endAllStreaks(), endWarp(), endPhase();
  tally.block.cycles += GridBarrierCycles;
  gpunb_switch(&t.sp, w.home);
  __gpunb_context = context, w.scope = scope, w.cycles = cycles, w.stores = stores;
  if (parked.incomplete) failAssertion("every block of a grid reaches its sync", CALLER);
}

// resumeParked takes each parked block past its barrier. None starts a thread, so none takes a stack.
static void resumeParked() {
  Parked *p = parked.first;
  parked = {nullptr, &parked.first, 0, parked.count < launch.blocks};
  for (Parked *next; p; next = p->next, free(p), p = next) {
    enterBlock(p->block);
    char *at = p->state;
    eachPart([&](char *part, u64 n) { memcpy(part, at, n), at += n; });
    w.stacksFree = 0, w.passTime = w.time++;
    w.thread = &w.threads[w.id], __gpunb_threadIdx = w.thread->index;
    resumeLane(w.id % 32);
    gpunb_switch(&w.home, w.thread->sp);
    exitBlock();
    parkIfWaiting();
  }
  forgetBlock();
}
