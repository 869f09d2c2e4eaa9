// printf, warnings and the device's heap.
#pragma once

#include "access.h"

static Output *const output = (Output *)(Arena + OutputAt);

// readable makes a string in device memory safe to print, checking it as a kernel's own reads are.
static const char *readable(const char *text, long most, u64 pc) {
  if (!text) return "(null)";
  for (const char *at = text; at - text != most; at++) {
    accessRange((u64)at, 1, Read, pc);
    if (!*at) break;
  }
  return text;
}

template <class... Value> static void print(const char *format, Value... values) {
  u64 room = sizeof output->text - output->length;
  int n = output->dropped ? -1 : snprintf(output->text + output->length, room, format, values...);
  if (n < 0 || (u64)n >= room) output->dropped = 1;
  else output->length += n;
}

// The NaN that x86 makes has its sign set, and a card's has not.
static double withPlainNaN(double x) { return x != x ? __builtin_nan("") : x; }

// As on a card, printf returns the count of its arguments. It takes one conversion at a time, to check strings and refuse %n.
HOOK int __gpunb_printf(const char *format, ...) {
  inOrder();
  if (!format) return -1;
  va_list arguments;
  va_start(arguments, format);
  int count = 0;
  for (const char *at = readable(format, -1, CALLER); *at;) {
    u64 n = strcspn(at, "%");
    if (n > 0) {
      print("%.*s", (int)n, at);
      at += n;
      continue;
    }
    n = 1 + strspn(at + 1, "#0- +123456789.*hlzjt");
    char conversion = at[n], spec[128];
    if (n > 10 || !conversion || !strchr("diouxXcspfFeEgGaA", conversion)) {
      print("%%");
      at += 1 + (at[1] == '%');
      continue;
    }
    char *end = spec;
    for (const char *last = at + n; at <= last; at++) {
      if (*at != '*') *end++ = *at;
      else end += snprintf(end, 12, "%d", va_arg(arguments, int)), count++;
    }
    *end = 0, count++;
    const char *precision = strchr(spec, '.');
    if (conversion == 's') print(spec, readable(va_arg(arguments, const char *), precision ? atol(precision + 1) : -1, CALLER));
    else if (strchr("fFeEgGaA", conversion)) print(spec, withPlainNaN(va_arg(arguments, double)));
    else print(spec, va_arg(arguments, u64));
  }
  va_end(arguments);
  return count;
}

// C++ leaves two things undefined that a card defines, and that the host does
// otherwise. The sanitizer cannot change the result, so each place gets one warning.
struct Location {
  const char *file;
  u32 line, column;
};

static void warn(Location *place, const char *what) {
  if (!w.thread || place->column == ~0u || strstr(place->file, "/include/gpunb/")) return;
  if (launch.request.sampling >= OnStaleInput) return;
  inTurn();
  place->column = ~0u;
  char text[1024];
  snprintf(text, sizeof text, "%s:%u: warning: %s", place->file, place->line, what);
  send(Warned, text, strlen(text));
}

HOOK void __ubsan_handle_float_cast_overflow(Location *place) {
  warn(place, "a floating-point value doesn't fit the integer that it is converted to, so the result may differ from a card's; clamp it first");
}

HOOK void __ubsan_handle_shift_out_of_bounds(Location *place) {
  warn(place, "a shift count is negative, or as large as the value's width, so the result may differ from a card's");
}

// The heap keeps its own state in device memory, where it outlives this process.
// Chunks come in powers of two, each behind a header.
struct Heap {
  u64 used, freed[63];
};
struct Chunk {
  u64 order, next;  // next is InUse until the chunk is freed
};
constexpr u64 InUse = 0x6573556e49;

HOOK void *__gpunb_malloc(u64 size) {
  inOrder();
  Heap &heap = *(Heap *)launch.request.heap;
  if (size > launch.request.heapBytes) return nullptr;
  u64 order = size <= 16 ? 4 : 64 - __builtin_clzl(size - 1), need = sizeof(Chunk) + (1ul << order);
  Chunk *chunk = (Chunk *)heap.freed[order];
  if (chunk) {
    heap.freed[order] = chunk->next;
    acquireAll();  // the chunk's last user has finished with it
  } else {
    if (sizeof heap + heap.used + need > launch.request.heapBytes) return nullptr;
    chunk = (Chunk *)((char *)(&heap + 1) + heap.used);
    heap.used += need;
  }
  *chunk = {order, InUse};
  return chunk + 1;
}

HOOK void __gpunb_free(void *p) {
  if (!p) return;
  inOrder();
  Heap &heap = *(Heap *)launch.request.heap;
  Chunk *chunk = (Chunk *)p - 1;
  if ((u64)chunk - (u64)(&heap + 1) >= heap.used || chunk->next != InUse || chunk->order > 62) fail(BadFree, CALLER, (u64)p);
  chunk->next = heap.freed[chunk->order];
  heap.freed[chunk->order] = (u64)chunk;
}

HOOK u64 __gpunb_kernel() { return launch.module->base + launch.request.kernel; }

// What C++ itself calls: a function's static variables are made once, in order, and never destroyed.
HOOK int __cxa_guard_acquire(char *guard) { return inOrder(), !*guard; }
HOOK void __cxa_guard_release(char *guard) { *guard = 1; }
HOOK char __tsan_atomic8_load(const char *guard, int) { return *guard; }
HOOK int __cxa_thread_atexit(void (*)(void *), void *, void *) { return 0; }
HOOK void __cxa_pure_virtual() { fail(Trapped, CALLER); }
