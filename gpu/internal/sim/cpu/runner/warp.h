// Operations among the lanes of a warp. include/gpunb/warp.h holds the same list.
#pragma once

enum WarpOp : u8 { SyncLanes, Shuffle, Ballot, Match, Sum, MinSigned, MaxSigned, MinUnsigned, MaxUnsigned, And, Or, Xor };

static u32 combine(u8 op, u32 a, u32 b) {
  switch (op) {
    case Sum: return a + b;
    case MinSigned: return (int)a < (int)b ? a : b;
    case MaxSigned: return (int)a > (int)b ? a : b;
    case MinUnsigned: return a < b ? a : b;
    case MaxUnsigned: return a > b ? a : b;
    case And: return a & b;
    case Or: return a | b;
    default: return a ^ b;
  }
}

static void finishGroup(Thread *lanes, u32 group) {
  Thread &first = lanes[__builtin_ctz(group)];
  u64 all = 0;
  if (first.op == Ballot) {
    EACH_LANE(lane, group) all |= (u64)(lanes[lane].value != 0) << lane;
  } else if (first.op >= Sum) {
    all = first.value;
    EACH_LANE(lane, group & (group - 1)) all = combine(first.op, all, lanes[lane].value);
  }
  EACH_LANE(lane, group) {
    Thread &t = lanes[lane];
    t.result = all, t.warpSync = w.time, t.stepPc = 0;
    // CUDA leaves the value from a lane that takes no part undefined; cards mostly give zero.
    if (t.op == Shuffle && group >> t.argument & 1) t.result = lanes[t.argument].value;
    if (t.op == Match) EACH_LANE(other, group) t.result |= (u64)(lanes[other].value == t.value) << other;
  }
  w.work.shuffles += first.op != SyncLanes;
}

// finishWarpOps completes each operation that all the live lanes of its mask have reached.
static bool finishWarpOps(Warp &warp, Thread *lanes) {
  for (u32 rest = warp.inOp, group; rest; rest &= ~group) {
    u32 mask = lanes[__builtin_ctz(rest)].mask;
    group = 0;
    EACH_LANE(lane, rest) group |= (u32)(lanes[lane].mask == mask) << lane;
    if (group != (mask & warp.live)) continue;
    finishGroup(lanes, group);
    warp.inOp &= ~group, warp.ready |= group;
  }
  return warp.ready;
}

HOOK u64 __gpunb_warp(u32 op, u32 mask, u64 value, u32 source) {
  Thread &t = *w.thread;
  u32 lane = 1u << w.id % 32;
  // Textbooks shuffle with a ballot's mask from every lane, and cards let them.
  if (unlikely(!(mask & lane))) return op == Shuffle ? value : 0;
  t.op = op, t.mask = mask, t.value = value, t.argument = source % 32;
  w.warps[w.warp].inOp |= lane;
  w.otherAccesses++;
  return wait(CALLER).result;
}

HOOK u32 __gpunb_active_lanes() {
  step(CALLER);
  return w.thread->result;
}

HOOK u32 __gpunb_thread() { return w.id; }

HOOK u32 __gpunb_multiprocessors() { return launch.request.multiprocessors; }

HOOK u32 __gpunb_multiprocessor() { return w.block % launch.request.multiprocessors; }
