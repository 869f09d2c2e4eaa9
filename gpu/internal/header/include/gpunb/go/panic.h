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

// The back end defines GO_REPORT as an address in the host's memory, where package cuda has the layout.
// This is PTX because, as C, it made a small kernel take a quarter longer to compile.
GO_COLD inline void report(const char *message, int64 value, int64 number, Kind kind, const char *file, int line) {
  asm volatile(
      "{ .reg .pred p; .reg .b32 a, b, c, d; .reg .b64 to, from;\n"
      // One thread takes the report. Few get as far as the atomic, which is slow across the bus.
      "ld.volatile.global.u32 a, [%0]; setp.ne.u32 p, a, 0; @p exit;\n"
      "activemask.b32 a; mov.u32 b, %%lanemask_lt; and.b32 a, a, b; setp.ne.u32 p, a, 0; @p exit;\n"
      "atom.global.cas.b32 a, [%0], 0, 1; setp.ne.u32 p, a, 0; @p exit;\n"
      "st.global.v2.u64 [%0+16], {%1, %2};\n"
      "mov.v4.u32 {a, b, c, d}, %%ctaid; st.global.v4.u32 [%0+32], {a, b, c, %3};\n"
      "mov.v4.u32 {a, b, c, d}, %%tid; st.global.v4.u32 [%0+48], {a, b, c, %4};\n"
      // The file's name and the message follow, each with its NUL. The translator keeps them short enough.
      "add.u64 to, %0, 64; mov.u64 from, %5; mov.u32 b, 2;\n"
      "COPY: .pragma \"nounroll\"; ld.u8 a, [from]; st.global.u8 [to], a; add.u64 to, to, 1; add.u64 from, from, 1;\n"
      "setp.eq.u32 p, a, 0; @p mov.u64 from, %6; @p sub.u32 b, b, 1; setp.ne.u32 p, b, 0; @p bra COPY;\n"
      "membar.sys; st.volatile.global.u32 [%0+4], 1; }"
      :: "l"(GO_REPORT), "l"(value), "l"(number), "r"(int(kind)), "r"(line), "l"(file), "l"(message));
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
