// The calls that -fsanitize=thread puts before each memory access, sorted by memory space.
#pragma once

#include "quick.h"
#include "shared.h"
#include "wait.h"

// followsArgument reports whether an address lies up to 4 GiB past a word of the kernel's arguments.
static bool followsArgument(u64 address) {
  for (const char *word = launch.arguments; word + 8 <= (const char *)launch.sites; word += 8)
    if (address - *(const u64 *)word < 1ul << 32) return true;
  return false;
}

static __attribute__((noinline)) void accessElsewhere(u64 address, u64 size, Kind kind, u64 pc) {
  if (!w.thread) return;  // a constructor, while the module loads
  Module &module = *launch.module;
  if (address >= module.base && address + size <= module.end) {
    if (kind != Read && address < module.writable) fail(ConstantWrite, pc, address, size, kind);
    if (kind != Read) inOrder();  // a function's static variable
    return;
  }
  const Index *builtIn[] = {&__gpunb_threadIdx, &__gpunb_blockIdx, &__gpunb_blockDim, &__gpunb_gridDim};
  for (const Index *index : builtIn)
    if (kind == Read && address - (u64)index < sizeof *index) return;
  if (address == (u64)&__gpunb_context) return;
  // An index that is wild, or wrapped round as unsigned, still belongs to a shared array. A host's pointer may be as near by chance.
  long offset = address - (u64)w.dynamicShared;
  if (offset > -(1l << 36) && offset < 1l << 36 && !followsArgument(address)) fail(BadShared, pc, offset, size, kind);
  fail(BadAddress, pc, address, size, kind);
}

INLINE void checkAlignment(u64 address, u64 size, Kind kind, u64 pc) {
  if (unlikely(address & (size - 1))) fail(BadAlignment, pc, inShared(address) ? address - (u64)w.dynamicShared : address, size, kind);
}

// checkRange does all but leave marks on global memory.
static void checkRange(u64 address, u64 size, Kind kind, u64 pc) {
  if (onStack(address) || size == 0) return;
  if (!inArena(address) && !inShared(address)) return accessElsewhere(address, size, kind, pc);
  if (inShared(address) && kind == Read) checkSharedFilled(address, size, Loaded, pc);
  for (u64 n; size > 0; address += n, size -= n) {
    if (inArena(address)) {
      n = least(size, 32 - address % 32);
      checkBounds(address - Arena, n, kind, pc);
    } else {
      n = least(least(size, sizeof w.pending.old), Slot - address % Slot);
      accessShared(address, n, kind != Read, kind, pc);
    }
  }
}

static __attribute__((noinline)) void accessRange(u64 address, u64 size, Kind kind, u64 pc) {
  checkRange(address, size, kind, pc);
  if (inArena(address) && size > 0) (kind == Read ? watchLoad : watchStore)(address - Arena, size, pc);
}

template <u64 Size, Kind kind> static __attribute__((noinline)) void accessSharedWord(u64 address, u64 pc) {
  accessShared(address & -Size, Size, kind != Read, kind, pc);
  if (kind == Read && unlikely(looksUnwritten<Size>(address))) checkSharedFilled(address, Size, Loaded, pc);
}

static __attribute__((noinline)) void accessStruct(u64 address, u64 size, Kind kind, u64 pc) {
  followRange(kind == Read ? Loads : Stores, address, size, pc);
  accessRange(address, size, kind, pc);
}

template <u64 Size, Kind kind> static __attribute__((noinline)) void accessAny(u64 address, u64 pc) {
  if (unlikely(address % Size)) return accessStruct(address, Size, kind, pc);
  followAccess(kind == Read ? Loads : Stores, address, Size, pc);
  if (inArena(address)) return accessWord<Size, kind == Read ? Loaded : Stored>(address - Arena, pc, trail.cursor - 1);
  if (inShared(address)) return accessSharedWord<Size, kind>(address, pc);
  if (!onStack(address)) accessElsewhere(address, Size, kind, pc);
}

template <u64 Size, Kind kind> INLINE void access(u64 address, u64 pc) {
  constexpr u8 event = kind == Read ? Loads : Stores;
  u64 offset = address - Arena;
  Step *step = trail.cursor;
  if (__builtin_expect(!(offset & ~(ArenaSize - Size)), 1)) {
    if (unlikely(!isNext(stepKey(event, pc)))) return accessAny<Size, kind>(address, pc);
    chargeGlobal(event), join(step, offset);
    return accessWord<Size, kind == Read ? Loaded : Stored>(offset, pc, step);
  }
  if (onStack(address)) return;
  if (address % Size || !inShared(address) || !isNext(stepKey(event | InShared, pc))) return accessAny<Size, kind>(address, pc);
  join(step, address - (u64)w.dynamicShared);
  accessSharedWord<Size, kind>(address, pc);
}

// Code that uses volatile counts on the lanes of a warp moving in step, or on
// other threads running meanwhile, so the thread gives way first.
static __attribute__((noinline)) void accessVolatile(u64 address, u64 size, Kind kind, u64 pc) {
  if (onStack(address) || !w.thread) return;
  if (!inShared(address)) inTurn(), mayWait();
  followAccess((kind == Read ? Loads : Stores) | AsWritten, address & -size, size, pc);
  if (kind == Read) pollAt(address, pc);
  else w.polls = 0;
  step(pc);
  if (kind == Read && w.fenced) acquire();
  if (inShared(address)) {
    if (kind == Read) checkSharedFilled(address, size, Polled, pc);
    return accessShared(address, size, kind != Read, Volatile, pc);
  }
  checkRange(address, size, kind, pc);
  if (inArena(address)) watchConcurrent(address - Arena, size, kind == Read ? Polled : Posted, kind == Read, false, pc);
}

#define HOOKS(n) \
  HOOK void __tsan_read##n(u64 p) { access<n, Read>(p, CALLER); } \
  HOOK void __tsan_write##n(u64 p) { access<n, Write>(p, CALLER); } \
  HOOK void __tsan_unaligned_read##n(u64 p) { accessStruct(p, n, Read, CALLER); } \
  HOOK void __tsan_unaligned_write##n(u64 p) { accessStruct(p, n, Write, CALLER); } \
  HOOK void __tsan_volatile_read##n(u64 p) { accessVolatile(p, n, Read, CALLER); } \
  HOOK void __tsan_volatile_write##n(u64 p) { accessVolatile(p, n, Write, CALLER); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)

HOOK void __tsan_read_range(u64 p, u64 n) { accessStruct(p, n, Read, CALLER); }
HOOK void __tsan_write_range(u64 p, u64 n) { accessStruct(p, n, Write, CALLER); }
HOOK void __tsan_vptr_read(u64 p) { accessRange(p, 8, Read, CALLER); }
HOOK void __tsan_vptr_update(u64 p) { accessRange(p, 8, Write, CALLER); }
HOOK void __tsan_init() {}

// -fsanitize=alignment calls this for a pointer that is less aligned than its type.
struct Mismatch {
  const char *file;
  u32 line, column;
  const void *type;
  u8 logAlignment;
};
HOOK void __ubsan_handle_type_mismatch_v1(const Mismatch *mismatch, u64 p) {
  if (inArena(p) || inShared(p)) checkAlignment(p, 1ul << mismatch->logAlignment, Read, CALLER);
}

HOOK void *__tsan_memmove(void *to, const void *from, u64 n) {
  followCopy(Loads, (u64)from, n, CALLER), followCopy(Stores, (u64)to, n, CALLER);
  accessRange((u64)from, n, Read, CALLER);
  accessRange((u64)to, n, Write, CALLER);
  return memmove(to, from, n);
}
HOOK void *__tsan_memcpy(void *, const void *, u64) __attribute__((alias("__tsan_memmove")));

HOOK void *__tsan_memset(void *to, int byte, u64 n) {
  followCopy(Stores, (u64)to, n, CALLER);
  accessRange((u64)to, n, Write, CALLER);
  return memset(to, byte, n);
}
