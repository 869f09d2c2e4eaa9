// Checking accesses to shared memory.
//
// Each word remembers its last write and two recent reads. Time advances whenever
// another thread runs, and a barrier orders all earlier times. Two accesses race
// if nothing orders them and one is a write, except where clashes or settleWrite
// say otherwise.
#pragma once

#include "fault.h"

// Shared memory starts each block as this byte: unlike zero, it makes a missing initialisation show.
constexpr int Unwritten = 0xCD;

static void layOutShared() {
  Module &module = *launch.module;
  w.dynamicShared = module.dynamicShared();
  w.sharedBase = (u64)w.dynamicShared + module.firstSlot * Slot;
  w.sharedSpan = module.slotCount * Slot;
  w.slots = (SharedSlot *)memset(realloc(w.slots, module.slotCount * sizeof *w.slots), 0, module.slotCount * sizeof *w.slots);
  auto each = [&](auto visit) {
    visit(0, launch.request.dynamicShared);
    for (Variable *v = module.variables; v < module.variables + module.variableCount; v++)
      if (v->isShared) visit(v->offset, v->size);
  };
  u64 words = 0;
  each([&](long, u64 size) { words += (size + 3) / 4; });
  if (words > w.cellCount) {
    if (w.cells) munmap(w.cells, w.cellCount * sizeof(Cell));
    w.cells = reserve<Cell>(w.cellCount = 2 * words);
  }
  Cell *cells = w.cells;
  each([&](long offset, u64 size) {
    for (u64 at = 0; at < size; at += Slot)
      w.slots[(offset + (long)at) / (long)Slot - module.firstSlot] = {least(size - at, Slot), cells + at / 4};
    cells += (size + 3) / 4;
  });
}

// eachSharedArray visits the kernel's shared memory.
template <class Visit> INLINE void eachSharedArray(Visit visit) {
  visit(w.dynamicShared, launch.request.dynamicShared);
  for (u64 i = 0; i < launch.request.variables; i++) {
    Variable &v = launch.module->variables[launch.variables[i]];
    visit(w.dynamicShared + v.offset, v.size);
  }
}

// orderAll makes every access so far come before every later one.
static void orderAll() {
  if (unlikely(w.time >> 31)) {
    memset(w.cells, 0, w.cellCount * sizeof(Cell));
    w.time = 0;
    for (Thread &t : w.threads) t.warpSync = t.acquired = 0;
  }
  w.barrierTime = w.time;
}

// clashes[earlier][later] says whether two unordered accesses are a race. Volatile
// and atomic accesses are made to be concurrent. A Claim is an atomic, such as a
// maximum or a compare-and-swap, that programs prepare with a plain read.
constexpr bool clashes[5][5] = {
    // Read, Write, Atomic, Volatile, Claim
    {0, 1, 1, 1, 0},  // Read
    {1, 1, 1, 1, 1},  // Write
    {1, 1, 0, 0, 0},  // Atomic
    {1, 1, 0, 0, 0},  // Volatile
    {0, 1, 0, 0, 0},  // Claim
};

INLINE bool recent(const Access &a) { return a.time > w.barrierTime; }

INLINE bool races(const Access &a, Kind kind, u8 bytes) {
  if (__builtin_expect(!recent(a), 1) || a.thread == w.id || !(a.bytes & bytes) || !clashes[a.kind][kind]) return false;
  if (a.thread / 32 == w.id / 32 && (a.time <= w.thread->warpSync || a.kind == Volatile || kind == Volatile)) return false;
  return a.time > w.thread->acquired;
}

// Courses teach "s[t] += s[t + 16]; __syncwarp();". Its lanes race, but a card does
// all the reads before the writes, and here a lane that has already read did too.
INLINE bool sameStatement(const Access &read) {
  return read.time > w.passTime && w.thread->warpSync > w.barrierTime && w.sharedSteps - read.step - 1 < 2;
}

// conflict returns the earlier access that a write would race with, if any.
INLINE const Access *conflict(const Cell &cell, Kind kind, u8 bytes) {
  if (races(cell.write, kind, bytes)) return &cell.write;
  if (races(cell.read, kind, bytes) && !sameStatement(cell.read)) return &cell.read;
  return races(cell.earlierRead, kind, bytes) && !sameStatement(cell.earlierRead) ? &cell.earlierRead : nullptr;
}

[[noreturn]] COLD void failRace(const Cell &cell, const Access &other, u64 address, bool write, Kind kind, u64 pc) {
  Report &r = blame(Race, address - (u64)w.dynamicShared, 0, write && kind == Volatile ? Write : kind == Volatile ? Read : kind);
  r.otherThread = other.thread, r.otherPc = offsetOf(other.pc);
  r.otherKind = &other != &cell.write ? Read : other.kind == Volatile ? Write : other.kind;
  stop(pc, false);
}

// note fills a in as two whole words, which halves the cost of a shared access.
INLINE void note(Access &a, Kind kind, u8 bytes, u64 pc) {
  u64 *words = (u64 *)&a;
  words[0] = w.time | (u64)w.id << 32 | (u64)bytes << 48 | (u64)kind << 56;
  words[1] = (u32)pc | w.sharedSteps << 32;
}

// eachWord visits the cells of a range that lies within one Slot.
template <class Visit> INLINE void eachWord(u64 address, u64 size, Visit visit) {
  u64 offset = address - w.sharedBase;
  Cell *cell = w.slots[offset >> SlotShift].cells + offset % Slot / 4;
  if (__builtin_constant_p(size) && size <= 4) return visit(*cell, address, (u8)(((1u << size) - 1) << address % 4));
  for (u64 at = address, end = address + size; at < end; at = (at | 3) + 1)
    visit(*cell++, at, (u8)(((1u << least<u64>(end - at, 4)) - 1) << at % 4 & 15));
}

// settleWrite judges a plain write once its value is known. One that changes
// nothing is harmless when it repeats another thread's write, as when many set
// one flag, or when it puts back what the thread read, as in s = min(s, t).
// Zeros don't earn the second excuse: a sum of empty buffers would hide its race.
static __attribute__((noinline)) void settleWrite() {
  u64 address = w.pending.address, size = w.pending.size, pc = w.pending.pc;
  w.pending.size = 0;
  u64 steps = w.sharedSteps;
  w.sharedSteps = w.pending.steps;
  u8 changed = 0, nonzero = 0;
  if (size == 4) changed = *(u32 *)w.pending.old != *(u32 *)address, nonzero = *(u32 *)w.pending.old != 0;
  else for (u64 i = 0; i < size; i++) changed |= w.pending.old[i] ^ ((u8 *)address)[i], nonzero |= w.pending.old[i];
  eachWord(address, size, [&](Cell &cell, u64 at, u8 bytes) {
    bool repeats = !changed && recent(cell.write) && cell.write.kind == Write && cell.write.bytes & bytes;
    if (!changed && !repeats && nonzero && recent(cell.read) && cell.read.thread == w.id) return;
    if (const Access *other = repeats ? nullptr : conflict(cell, Write, bytes)) failRace(cell, *other, at, true, Write, pc);
    note(cell.write, Write, bytes, pc);
  });
  w.sharedSteps = steps;
}

INLINE void settle() {
  if (unlikely(w.pending.size)) settleWrite();
}

// outsideShared returns only for what the compiler keeps among the shared arrays.
COLD void outsideShared(u64 address, u64 size, Kind kind, u64 pc) {
  long offset = address - (u64)w.dynamicShared;
  for (Variable *v = launch.module->variables; v < launch.module->variables + launch.module->variableCount; v++)
    if (!v->isShared && offset == v->offset && size <= v->size) return;
  fail(BadShared, pc, offset, size, kind);
}

// accessShared takes an access of at most sizeof w.pending.old bytes, within one Slot.
INLINE void accessShared(u64 address, u64 size, bool write, Kind kind, u64 pc) {
  u64 offset = address - w.sharedBase;
  SharedSlot &slot = w.slots[offset >> SlotShift];
  if (unlikely(offset % Slot + size > slot.usable)) return outsideShared(address, size, kind != Volatile ? kind : write ? Write : Read, pc);
  if (unlikely(w.pending.size) && (write || (address < w.pending.address + w.pending.size && w.pending.address < address + size)))
    settleWrite();
  if (!write) {
    // A compiler keeps in a register what the thread has just read.
    Access &last = slot.cells[offset % Slot / 4].read;
    if (last.time != w.time || size < 4) w.sharedSteps++;
    return eachWord(address, size, [&](Cell &cell, u64 at, u8 bytes) __attribute__((always_inline)) {
      if (unlikely(races(cell.write, kind, bytes))) failRace(cell, cell.write, at, false, kind, pc);
      if (cell.read.thread != w.id && (!recent(cell.earlierRead) || cell.earlierRead.thread / 32 == w.id / 32)) cell.earlierRead = cell.read;
      note(cell.read, kind, bytes, pc);
    });
  }
  w.sharedSteps++;
  bool doubtful = false;
  eachWord(address, size, [&](Cell &cell, u64 at, u8 bytes) __attribute__((always_inline)) {
    const Access *other = conflict(cell, kind, bytes);
    if (unlikely(other && kind != Write)) failRace(cell, *other, at, true, kind, pc);
    doubtful |= other || (kind == Write && cell.read.time == w.time);
  });
  if (doubtful) {
    w.pending.address = address, w.pending.size = size, w.pending.pc = pc, w.pending.steps = w.sharedSteps;
    memcpy(w.pending.old, (void *)address, size);
    return;
  }
  eachWord(address, size, [&](Cell &cell, u64, u8 bytes) __attribute__((always_inline)) { note(cell.write, kind, bytes, pc); });
}

template <u64 Size> INLINE bool looksUnwritten(u64 address) {
  return Size < 4 ? *(u8 *)address == Unwritten : *(u32 *)address == 0x01010101u * Unwritten;
}

// checkSharedFilled notes a read of which the block has written no word.
static __attribute__((noinline)) void checkSharedFilled(u64 address, u64 size, Mark mark, u64 pc) {
  u64 offset = address - w.sharedBase;
  if (offset % Slot + size > w.slots[offset >> SlotShift].usable || noted(UnsetShared, pc)) return;
  for (u64 i = 0; i < size; i++)
    if (!looksUnwritten<1>(address + i)) return;
  settle();
  bool written = false;
  eachWord(address, size, [&](Cell &cell, u64, u8) { written |= cell.write.time > g.startTime || w.time < g.startTime; });
  if (!written) newNote(UnsetShared, address - (u64)w.dynamicShared, mark, pc);
}

// acquire takes the thread to have synchronised by means of its own: a lock, or a flag behind a fence.
INLINE void acquire() { settle(), w.thread->acquired = w.time; }
