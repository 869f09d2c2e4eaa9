// A whole program has the real C library's declarations. This gives device code its own meaning of some.
#pragma once

// Newer C libraries have these too.
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 241
#define rsqrt __gpunb_rsqrt
#define rsqrtf __gpunb_rsqrtf
#define sinpi __gpunb_sinpi
#define sinpif __gpunb_sinpif
#define cospi __gpunb_cospi
#define cospif __gpunb_cospif
#endif

#ifdef __CUDA_ARCH__
// A definition of this kind serves calls, and leaves the symbol to the library.
#define __GPUNB_C extern "C" __GPUNB __attribute__((gnu_inline))

__GPUNB_C clock_t clock() noexcept { return clock(false); }
__GPUNB_C void __assert_fail(const char *condition, const char *, unsigned, const char *) noexcept {
  __gpunb_assert(condition);
  __builtin_unreachable();
}

#ifndef __GPUNB_WEIGHING
__GPUNB_C void *memcpy(void *to, const void *from, size_t n) noexcept { return __tsan_memmove(to, from, n); }
__GPUNB_C void *memset(void *to, int byte, size_t n) noexcept { return __tsan_memset(to, byte, n); }

#define __GPUNB_PERIODIC(T, name, most) \
  namespace __gpunb { T __plain_##name(T) noexcept asm(#name); } \
  __GPUNB_C T name(T x) noexcept { return __gpunb::__reduce(x, most), __gpunb::__plain_##name(x); }

// Results that go through a pointer are stored here, where the store is checked.
#define __GPUNB_LIBRARY(T, f, most) \
  __GPUNB_PERIODIC(T, sin##f, most) __GPUNB_PERIODIC(T, cos##f, most) __GPUNB_PERIODIC(T, tan##f, most) \
  __GPUNB_C void sincos##f(T x, T *s, T *c) noexcept { *s = sin##f(x), *c = __gpunb::__plain_cos##f(x); } \
  __GPUNB_C T frexp##f(T x, int *e) noexcept { int n; x = __gpunb::__frexp(x, &n); *e = n; return x; } \
  __GPUNB_C T modf##f(T x, T *whole) noexcept { double n; x = __gpunb::__modf(x, &n); *whole = n; return x; } \
  __GPUNB_C T remquo##f(T x, T y, int *q) noexcept { int n; x = __gpunb::__remquo(x, y, &n); *q = n; return x; }
__GPUNB_LIBRARY(float, f, 105615)
__GPUNB_LIBRARY(double, , 0x1p31)
#endif
#endif
