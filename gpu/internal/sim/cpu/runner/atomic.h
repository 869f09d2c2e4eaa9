// Atomics. Those on global memory run only while blocks run in order, so each is
// a plain read and write, which device code makes between these two calls.
#pragma once

#include "access.h"

INLINE u64 sizedLoad(u64 address, u32 size) {
  return size == 4 ? *(u32 *)address : size == 8 ? *(u64 *)address : size == 2 ? *(u16 *)address : *(u8 *)address;
}

// Purposes of an atomic. include/gpunb/atomic.h holds the same list.
enum { Counts, Claims, Locks, Adds, Swaps };

// __gpunb_atomic_read checks an atomic and returns the present value.
HOOK u64 __gpunb_atomic_read(u64 address, u32 size, u32 purpose, bool real) {
  u64 pc = CALLER;
  if (onStack(address)) fail(LocalAtomic, pc);
  checkAlignment(address, size, Atomic, pc);
  followAccess(purpose == Adds ? AddsWhole : real ? AddsReal : Updates, address, size, pc);
  bool locks = purpose == Locks || purpose == Swaps, claims = locks || purpose == Claims;
  if (locks || w.fenced) acquire();
  if (inShared(address)) {
    if (purpose != Swaps) checkSharedFilled(address, size, Added, pc);
    accessShared(address, size, true, claims ? Claim : Atomic, pc);
  } else {
    inTurn();
    if (inArena(address)) accessAtomic(address - Arena, size, claims ? Claimed : Added, purpose != Swaps, locks, pc);
    else checkRange(address, size, Atomic, pc);
    g.locking = locks;
    w.usedAtomics = true;
  }
  return sizedLoad(address, size);
}

// __gpunb_atomic_write finishes an atomic. A thread that twice changes nothing at
// one address may be waiting for another, and gives way.
HOOK void __gpunb_atomic_write(u64 address, u32 size, u64 value) {
  u64 old = sizedLoad(address, size);
  if (old != value) {
    if (size == 4) *(u32 *)address = value;
    else memcpy((void *)address, &value, size);
    if (!value && g.locking && inArena(address)) publish();
    w.polls = 0;
    return;
  }
  bool again = w.thread->polled == address;
  if (inArena(address)) mayWait();
  pollAt(address, CALLER);
  if (again) step(CALLER);
}
