// Running one block. Its threads are fibers, and take turns warp by warp. A fiber
// whose thread ends takes the next thread itself, so a kernel that never waits
// never switches stacks.
#pragma once

#include "fiber.h"
#include "race.h"
#include "shared.h"
#include "tally.h"

// A warp that can always go on lets the others run after this many passes.
constexpr u32 MaxTurns = 256;

[[noreturn]] COLD void failWaiting(Cause cause, u32 id, u32 other, bool otherWaits) {
  Report &r = blame(cause, w.threads[id].mask);
  r.thread = id, r.otherThread = other, r.otherPc = otherWaits ? w.threads[other].pc : 0;
  stop(launch.module->base + w.threads[id].pc + 1, false);
}

// Whole warps may wait at different barriers: CUDA leaves that undefined, but a card only counts their arrivals.
COLD void warnOfWarpsApart(const Thread &one, const Thread &other) {
  static u32 warnedIn;
  if (warnedIn == launchNumber) return;
  inTurn();
  warnedIn = launchNumber;
  u64 pcs[] = {one.pc, other.pc};
  send(WarpsApart, pcs, sizeof pcs);
}

// releaseBarrier is called when no thread can run. It returns false if all have ended.
static bool releaseBarrier() {
  Thread *first = nullptr, *apart = nullptr;
  u64 votes = 0, voters = 0;
  for (u32 i = 0; i < launch.warps; i++) {
    Warp &warp = w.warps[i];
    Thread *lanes = w.threads + 32 * i;
    EACH_LANE(lane, warp.inOp) {
      u32 missing = lanes[lane].mask & warp.live & ~warp.inOp;
      EACH_LANE(other, lanes[lane].mask & warp.inOp) missing |= (u32)(lanes[other].mask != lanes[lane].mask) << other;
      failWaiting(LaneMissing, 32 * i + lane, 32 * i + __builtin_ctz(missing), true);
    }
    EACH_LANE(lane, warp.live) {
      Thread &leader = lanes[__builtin_ctz(warp.live)];
      if (!first) first = &leader;
      if (lanes[lane].site != leader.site) failWaiting(BarriersDiffer, &leader - w.threads, 32 * i + lane, true);
      if (unlikely(leader.site != first->site)) apart = &leader;
      votes += lanes[lane].vote, voters++;
    }
    warp.ready = warp.live;
  }
  if (!first) return false;
  // A thread that left by a return statement no longer counts, as on a card.
  for (u32 id = 0; voters < launch.threads && id < launch.threads; id++)
    if (!(w.warps[id / 32].live >> id % 32 & 1) && !w.threads[id].returned) failWaiting(BarrierSkipped, first - w.threads, id, false);
  if (apart) warnOfWarpsApart(*first, *apart);
  for (u32 id = 0; w.longestWait && id < launch.threads; id++) w.threads[id].waited = w.longestWait;
  w.votes = voters << 32 | votes;
  w.barriers++, w.polls = 0;
  orderAll();
  return true;
}

// nextPass finds a warp with lanes to run. It returns false when the block has ended.
static __attribute__((noinline)) bool nextPass() {
  endAllStreaks();
  if (trail.stopCount || trail.end - trail.steps > LaneSteps / 2) countSteps();
  for (u32 idle = 0;;) {
    Warp &warp = w.warps[w.warp];
    Thread *lanes = w.threads + 32 * w.warp;
    if (w.turns < MaxTurns) {
      if (warp.ready || (warp.inOp && finishWarpOps(warp, lanes)) || (warp.stepping && releaseSteps(warp, lanes))) {
        w.passLanes = warp.ready, warp.ready = 0;
        w.turns++, w.passTime = w.time;
        return true;
      }
      idle++;
    }
    if (w.turns) endWarp();
    w.turns = 0, w.warp = w.warp + 1 < launch.warps ? w.warp + 1 : 0;
    if (w.warp == 0) endPhase();
    if (idle == launch.warps) {
      if (!releaseBarrier()) return false;
      idle = 0, w.warp = 0;
    }
  }
}

// pick makes the next thread current. It returns null when the block has ended.
INLINE Thread *pick() {
  if (!w.passLanes && !nextPass()) return nullptr;
  w.id = 32 * w.warp + __builtin_ctz(w.passLanes);
  w.passLanes &= w.passLanes - 1;
  w.time++;
  w.thread = &w.threads[w.id];
  __gpunb_threadIdx = w.thread->index;
  resumeLane(w.id % 32);
  // A block's stacks don't fit in the first cache, so those of the next threads are asked for early.
  __builtin_prefetch(w.thread + 4);
  if (char *sp = (char *)w.thread[2].sp) __builtin_prefetch(sp), __builtin_prefetch(sp + 64), __builtin_prefetch(sp + 128);
  return w.thread;
}

// setAside is called before another thread runs.
INLINE void setAside() {
  settle(), settleStore();
  pauseLane(w.id % 32);
  w.sharedSteps = 0;
}

// runThreads is the life of a fiber: it runs threads to their ends until the next has a fiber already.
static void runThreads() {
  char *stack = w.thread->stack;
  Thread *t = w.thread;
  do {
    t->waited = t->stepPc = t->polled = t->spin.pc = 0;
    t->returned = false;
    __gpunb_context = w.scope = w.cycles = w.stores = 0;
    launch.entry(launch.arguments);
    setAside();
    w.warps[w.warp].live &= ~(1u << w.id % 32);
    w.polls = 0;
    t->sp = nullptr;
    t = pick();
  } while (t && !t->sp);
  w.freeStacks[w.stacksFree++] = stack;
  void *unused;
  gpunb_switch(&unused, t ? t->sp : w.home);
}

static void enterBlock(u64 block) {
  Index grid = __gpunb_gridDim;
  __gpunb_blockIdx = {(u32)(block % grid.x), (u32)(block / grid.x % grid.y), (u32)(block / grid.x / grid.y)};
  w.block = block;
  w.barriers = w.parkAfter = w.polls = w.longestWait = w.longestSeen = w.warp = w.turns = w.passLanes = 0;
  w.fenced = w.spun = w.parking = false;
  beginTally();
  orderAll();
  g.startTime = w.time, g.acquired = false, g.acquiredAt = 0;
}

static void exitBlock() {
  w.thread = nullptr;
  if (!w.speculating || !__atomic_load_n(&roundAbandoned, __ATOMIC_RELAXED)) retireLines();
  lift(w.longestWait, w.longestSeen);
  if (!w.parking) endTally(w.barriers, w.longestWait);
}

// runBlock runs a block to its end, or to a barrier of its grid (cooperate.h).
static void runBlock(u64 block) {
  enterBlock(block);
  for (u32 i = 0; i < launch.warps; i++) {
    u32 lanes = (1ul << least(32u, launch.threads - 32 * i)) - 1;
    w.warps[i] = {lanes, lanes, 0, 0};
  }
  memset(w.tiles, 0, sizeof w.tiles);
  eachSharedArray([](char *array, u64 size) { memset(array, Unwritten, size); });
  Thread *first = pick();
  gpunb_start(&w.home, first->stack = takeStack(), runThreads);
  exitBlock();
}

// forgetBlock clears up after a block that was abandoned halfway.
static void forgetBlock() {
  endAllStreaks();
  for (Thread &t : w.threads) t.sp = nullptr;
  w.stacksMade = w.stacksFree = w.pending.size = w.sharedSteps = 0;
}
