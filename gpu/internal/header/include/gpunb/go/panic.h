// A panic ends its thread and leaves a report. A trap would cost the process its card.
#pragma once

namespace go {
// A message has \1 for a value of one of these kinds, and \2 for a number. What follows a \3, up
// to the next, is left out if the value is negative. driver.PanicMessage has the other side.
enum Kind { Signed, Unsigned, Float32, Float64, Bool };
template <class T> constexpr Kind kindOf = isSigned<T> ? Signed : Unsigned;

#ifdef __GPUNB_SIMULATOR__
struct Where {};  // the simulator finds lines by itself

[[noreturn]] GO_FUNC void panic(const char *message, int64 value, int64 number, Kind kind, Where = Where()) {
  __gpunb_panic(message, value, number, kind);
}
#else
struct Where {
  const char *file;
  int line;
  GO_FUNC Where(const char *file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}
};

// The back end defines GO_REPORT as the address of one of these in the host's memory.
struct Report {
  uint32 taken, ready;
  int64 value, number;
  uint32 kind, line, block[3], thread[3];
  char file[32], message[512];
};

GO_FUNC void copyText(volatile char *to, const char *from, int room) {
#pragma unroll 1
  while ((*to++ = --room ? *from++ : 0)) {}
}

// Few threads get as far as the atomic, which is slow across the bus.
GO_COLD inline void report(const char *message, int64 value, int64 number, Kind kind, const char *file, int line) {
  volatile Report *r = (Report *)GO_REPORT;
  uint32 lower;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower));
  if (__activemask() & lower || r->taken || atomicCAS((uint32 *)&r->taken, 0, 1)) return;
  r->value = value, r->number = number, r->kind = kind, r->line = line;
  r->block[0] = blockIdx.x, r->block[1] = blockIdx.y, r->block[2] = blockIdx.z;
  r->thread[0] = threadIdx.x, r->thread[1] = threadIdx.y, r->thread[2] = threadIdx.z;
  copyText(r->file, file, sizeof r->file);
  copyText(r->message, message, sizeof r->message);
  __threadfence_system();
  r->ready = 1;
}

[[noreturn]] GO_FUNC void panic(const char *message, int64 value, int64 number, Kind kind, Where where = Where()) {
  report(message, value, number, kind, where.file, where.line);
  asm volatile("exit;");
  __builtin_unreachable();
}
#endif
}

// These are expressions, so that the simulator counts no branch for them.
#ifdef __GPUNB_WEIGHING
#define GO_REQUIRE(holds, ...) (void)0
#else
#define GO_REQUIRE(holds, ...) (__builtin_expect(holds, 1) ? (void)0 : go::panic(__VA_ARGS__))
#endif

#if defined(GO_UNCHECKED) && !defined(__GPUNB_SIMULATOR__)
#define GO_CHECK(holds, ...) (void)0
#else
#define GO_CHECK GO_REQUIRE
#endif
