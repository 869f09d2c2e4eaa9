// How a thread gives way to others: at a barrier, in a warp operation, or for one step.
// With these go the other calls by which device code asks about its block.
#pragma once

#include "block.h"

// So many reads of one address, with no barrier, and no volatile or atomic write meanwhile, mean a
// wait that will never end.
constexpr u64 MaxPolls = 1 << 25;

// wait runs other threads until the current one is ready again.
INLINE Thread &wait(u64 pc) {
  Thread &t = *w.thread;
  t.pc = offsetOf(pc);
  setAside();
  Thread *next = pick();
  if (next == &t) return t;
  u64 context = __gpunb_context, scope = w.scope, cycles = w.cycles, stores = w.stores;
  if (next->sp) gpunb_switch(&t.sp, next->sp);
  else gpunb_start(&t.sp, next->stack = takeStack(), runThreads);
  __gpunb_context = context, w.scope = scope, w.cycles = cycles, w.stores = stores;
  return t;
}

// catchUp lets the warp's other lanes run as far as this one has.
static void catchUp(u64 pc) {
  w.warps[w.warp].ready |= 1u << w.id % 32;
  wait(pc);
}

// step waits until the lanes that are earlier in the program have caught up.
static void step(u64 pc) {
  Thread &t = *w.thread;
  t.looped = offsetOf(pc) <= t.stepPc, t.stepPc = offsetOf(pc);
  w.warps[w.warp].stepping |= 1u << w.id % 32;
  wait(pc);
}

// pollAt notes a read that may be part of a wait for another thread.
static void pollAt(u64 address, u64 pc) {
  if (w.thread->polled == address && !w.spun && ++w.polls > MaxPolls) fail(Stuck, pc, address);
  w.thread->polled = address;
}

// __gpunb_barrier returns the count of threads that arrived, above the count of those whose vote was true.
HOOK u64 __gpunb_barrier(u32 site, bool vote) {
  Thread &t = *w.thread;
  t.site = site, t.vote = vote, t.returned = false, t.stepPc = 0;
  wait(CALLER);
  return w.votes;
}

HOOK void __gpunb_returning() { w.thread->returned = true; }

// __gpunb_skip_later_threads lets a kernel without barriers say that the rest of the
// block has nothing to do. The bundled busy kernel fills a whole card cheaply by it.
HOOK void __gpunb_skip_later_threads() {
  w.warps[w.warp].live &= ~w.passLanes;
  w.passLanes = 0;
  for (u32 i = w.warp + 1; i < launch.warps; i++) w.warps[i] = {};
}

HOOK void __gpunb_fence() { follow(Fences, 0, 0, CALLER), w.fenced = true, publish(), mayWait(); }

HOOK u64 __gpunb_warp(u32 op, u32 mask, u64 value, u32 source) {
  Thread &t = *w.thread;
  u32 lane = 1u << w.id % 32;
  // Textbooks shuffle with a ballot's mask from every lane, and cards let them.
  if (unlikely(!(mask & lane))) return op == Shuffle ? value : 0;
  if (op == SyncLanes) follow(Fences, 0, 0, CALLER);
  t.op = op, t.mask = mask, t.value = value, t.argument = source % 32;
  w.warps[w.warp].inOp |= lane;
  return wait(CALLER).result;
}

HOOK u32 __gpunb_active_lanes() {
  step(CALLER);
  return w.thread->result;
}

HOOK u32 __gpunb_thread() { return w.id; }

HOOK u32 __gpunb_dynamic_size() { return launch.request.dynamicShared; }
HOOK u32 __gpunb_multiprocessors() { return launch.request.multiprocessors; }

HOOK u32 __gpunb_multiprocessor() { return w.block % launch.request.multiprocessors; }
