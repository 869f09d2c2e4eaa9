// A 16-bit floating-point type and its pair, for cuda_fp16.h and cuda_bf16.h. The
// includer defines __GPUNB_H and __GPUNB_H2, the types; __GPUNB_FRACTION, the count of
// fraction bits; and __GPUNB_NAME(before, after), which puts the type's name in a function's.

#ifndef __CUDACC__
#define __GPUNB_PLAIN
#include <cuda_runtime.h>
#include "prelude.h"
#endif

#ifndef __GPUNB_FLOAT16_BITS
#define __GPUNB_FLOAT16_BITS
namespace __gpunb {
template <int __F> __GPUNB float __widen(unsigned short bits) {
  __GPUNB_TAKES(float, 0, 0, bits, bits)
  if (__F == 7) return __uint_as_float((unsigned)bits << 16);
  unsigned rest = bits & 0x7fff;
  float size = rest >= 0x7c00 ? __uint_as_float(rest << 13 | 0x7f800000) : rest < 0x400 ? rest * 0x1p-24f : __uint_as_float((rest << 13) + (112 << 23));
  return bits >> 15 ? -size : size;
}

// __pack rounds once, from double precision.
template <int __F> inline unsigned short __pack(double x, __mode mode = __rn) {
  __GPUNB_TAKES(unsigned short, 0, 0, x, x)
  constexpr int bias = (1 << (14 - __F)) - 1, infinity = 0x7fff >> __F << __F;
  if (x != x) return 0x7fff;
  unsigned long long bits = __double_as_longlong(x), fraction = bits << 12 >> 12 | 1ull << 52;
  int sign = bits >> 63 << 15, exponent = (int)(bits >> 52 & 0x7ff) - 1023 + bias;
  if (x == 0 || isinf(x)) return sign | (x == 0 ? 0 : infinity);
  int drop = min(52 - __F + max(1 - exponent, 0), 62);
  unsigned long long lost = fraction & ((1ull << drop) - 1), half = 1ull << (drop - 1);
  int size = (fraction >> drop) + (max(exponent - 1, 0) << __F);
  bool away = mode == (sign ? __rd : __ru);
  size += mode == __rn ? lost > half || (lost == half && size & 1) : away && lost;
  return sign | min(size, mode == __rn || away ? infinity : infinity - 1);
}
}
#endif

#define __GPUNB_PACK(...) __GPUNB_H(__GPUNB_RAW{__gpunb::__pack<__GPUNB_FRACTION>(__VA_ARGS__)})

struct __GPUNB_RAW { unsigned short x; };
struct __align__(4) __GPUNB_RAW2 { unsigned short x, y; };

struct __GPUNB_H {
  __GPUNB_H() = default;
  __GPUNB constexpr __GPUNB_H(__GPUNB_RAW raw) : __x(raw.x) {}
#define __GPUNB_FROM(T) __GPUNB __GPUNB_H(T x) : __x(__gpunb::__pack<__GPUNB_FRACTION>(x)) {}
  __GPUNB_FROM(float) __GPUNB_FROM(double) __GPUNB_FROM(short) __GPUNB_FROM(unsigned short) __GPUNB_FROM(int) __GPUNB_FROM(unsigned)
  __GPUNB_FROM(long) __GPUNB_FROM(unsigned long) __GPUNB_FROM(long long) __GPUNB_FROM(unsigned long long)
  __GPUNB operator float() const { return __gpunb::__widen<__GPUNB_FRACTION>(__x); }
  __GPUNB operator __GPUNB_RAW() const { return {__x}; }
  __GPUNB operator __GPUNB_RAW() const volatile { return {__x}; }
  __GPUNB void operator=(__GPUNB_RAW raw) volatile { __x = raw.x; }

 protected:
  unsigned short __x;
};

struct __align__(4) __GPUNB_H2 {
  __GPUNB_H x, y;
  __GPUNB_H2() = default;
  __GPUNB constexpr __GPUNB_H2(__GPUNB_H x, __GPUNB_H y) : x(x), y(y) {}
  __GPUNB constexpr __GPUNB_H2(__GPUNB_RAW2 raw) : x(__GPUNB_RAW{raw.x}), y(__GPUNB_RAW{raw.y}) {}
  __GPUNB operator __GPUNB_RAW2() const { return {__GPUNB_RAW(x).x, __GPUNB_RAW(y).x}; }
};

__GPUNB float __GPUNB_NAME(__, 2float)(__GPUNB_H a) { return a; }
__GPUNB __GPUNB_H __GPUNB_NAME(__float2, )(float x) { return x; }
__GPUNB __GPUNB_H __GPUNB_NAME(__double2, )(double x) { return x; }
#define __GPUNB_WHOLE(I, name, m) \
  __GPUNB __GPUNB_H __GPUNB_NAME(__##name##2, _##m)(I x) { return __GPUNB_PACK(x, __gpunb::__##m); } \
  __GPUNB I __GPUNB_NAME(__, 2##name##_##m)(__GPUNB_H a) { return __gpunb::__whole<I>(__gpunb::__##m, (float)a); }
#define __GPUNB_MODE(m) \
  __GPUNB __GPUNB_H __GPUNB_NAME(__float2, _##m)(float x) { return __GPUNB_PACK(x, __gpunb::__##m); } \
  __GPUNB_WHOLE(int, int, m) __GPUNB_WHOLE(unsigned, uint, m) __GPUNB_WHOLE(short, short, m) __GPUNB_WHOLE(unsigned short, ushort, m) \
  __GPUNB_WHOLE(long long, ll, m) __GPUNB_WHOLE(unsigned long long, ull, m)
__GPUNB_MODE(rn) __GPUNB_MODE(rz) __GPUNB_MODE(ru) __GPUNB_MODE(rd)
__GPUNB signed char __GPUNB_NAME(__, 2char_rz)(__GPUNB_H a) { return __gpunb::__whole<signed char>(__gpunb::__rz, (float)a); }
__GPUNB unsigned char __GPUNB_NAME(__, 2uchar_rz)(__GPUNB_H a) { return __gpunb::__whole<unsigned char>(__gpunb::__rz, (float)a); }
__GPUNB short __GPUNB_NAME(__, _as_short)(__GPUNB_H a) { return __gpunb::__to_word(a); }
__GPUNB unsigned short __GPUNB_NAME(__, _as_ushort)(__GPUNB_H a) { return __gpunb::__to_word(a); }
__GPUNB __GPUNB_H __GPUNB_NAME(__short_as_, )(short bits) { return __GPUNB_RAW{(unsigned short)bits}; }
__GPUNB __GPUNB_H __GPUNB_NAME(__ushort_as_, )(unsigned short bits) { return __GPUNB_RAW{bits}; }

__GPUNB __GPUNB_H2 __GPUNB_NAME(make_, 2)(__GPUNB_H a, __GPUNB_H b) { return {a, b}; }
__GPUNB __GPUNB_H2 __GPUNB_NAME(__halves2, 2)(__GPUNB_H a, __GPUNB_H b) { return {a, b}; }
__GPUNB __GPUNB_H2 __GPUNB_NAME(__floats2, 2_rn)(float a, float b) { return {a, b}; }
__GPUNB __GPUNB_H2 __GPUNB_NAME(__float2, 2_rn)(float a) { return {a, a}; }
__GPUNB __GPUNB_H2 __GPUNB_NAME(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
__GPUNB float2 __GPUNB_NAME(__, 22float2)(__GPUNB_H2 a) { return {a.x, a.y}; }
__GPUNB float __low2float(__GPUNB_H2 a) { return a.x; }
__GPUNB float __high2float(__GPUNB_H2 a) { return a.y; }
__GPUNB __GPUNB_H __GPUNB_NAME(__low2, )(__GPUNB_H2 a) { return a.x; }
__GPUNB __GPUNB_H __GPUNB_NAME(__high2, )(__GPUNB_H2 a) { return a.y; }
__GPUNB __GPUNB_H2 __GPUNB_NAME(__low2, 2)(__GPUNB_H2 a) { return {a.x, a.x}; }
__GPUNB __GPUNB_H2 __GPUNB_NAME(__high2, 2)(__GPUNB_H2 a) { return {a.y, a.y}; }
__GPUNB __GPUNB_H2 __GPUNB_NAME(__lows2, 2)(__GPUNB_H2 a, __GPUNB_H2 b) { return {a.x, b.x}; }
__GPUNB __GPUNB_H2 __GPUNB_NAME(__highs2, 2)(__GPUNB_H2 a, __GPUNB_H2 b) { return {a.y, b.y}; }
__GPUNB __GPUNB_H2 __lowhigh2highlow(__GPUNB_H2 a) { return {a.y, a.x}; }

// Each operation is done in double precision and rounded once.
#define __GPUNB_OF(a) (double)(float)(a)
#define __GPUNB_TWO(name, name2, ...) \
  __GPUNB __GPUNB_H name(__GPUNB_H p, __GPUNB_H q) { double a = __GPUNB_OF(p), b = __GPUNB_OF(q); return __VA_ARGS__; } \
  __GPUNB __GPUNB_H2 name2(__GPUNB_H2 a, __GPUNB_H2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __GPUNB_OPERATOR(name, name2, op) \
  __GPUNB_TWO(name, name2, a op b) __GPUNB_TWO(name##_rn, name2##_rn, a op b) __GPUNB_TWO(name##_sat, name2##_sat, __saturatef(a op b)) \
  __GPUNB __GPUNB_H operator op(__GPUNB_H a, __GPUNB_H b) { return name(a, b); } \
  __GPUNB __GPUNB_H2 operator op(__GPUNB_H2 a, __GPUNB_H2 b) { return name2(a, b); } \
  __GPUNB __GPUNB_H &operator op##=(__GPUNB_H &a, __GPUNB_H b) { return a = a op b; } \
  __GPUNB __GPUNB_H2 &operator op##=(__GPUNB_H2 &a, __GPUNB_H2 b) { return a = a op b; }
__GPUNB_OPERATOR(__hadd, __hadd2, +) __GPUNB_OPERATOR(__hsub, __hsub2, -) __GPUNB_OPERATOR(__hmul, __hmul2, *) __GPUNB_OPERATOR(__hdiv, __h2div, /)
__GPUNB_TWO(__hmin_nan, __hmin2_nan, a != a || a < b ? a : b) __GPUNB_TWO(__hmax_nan, __hmax2_nan, a != a || a > b ? a : b)
__GPUNB_TWO(__hmin, __hmin2, fmin(a, b)) __GPUNB_TWO(__hmax, __hmax2, fmax(a, b))

#define __GPUNB_THREE(name, name2, ...) \
  __GPUNB __GPUNB_H name(__GPUNB_H a, __GPUNB_H b, __GPUNB_H c) { double x = __GPUNB_OF(a) * __GPUNB_OF(b) + __GPUNB_OF(c); return __VA_ARGS__; } \
  __GPUNB __GPUNB_H2 name2(__GPUNB_H2 a, __GPUNB_H2 b, __GPUNB_H2 c) { return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)}; }
__GPUNB_THREE(__hfma, __hfma2, x) __GPUNB_THREE(__hfma_sat, __hfma2_sat, fmin(fmax(x, 0.0), 1.0)) __GPUNB_THREE(__hfma_relu, __hfma2_relu, x < 0 ? 0 : x)

#define __GPUNB_ONE(name, name2, f) \
  __GPUNB __GPUNB_H name(__GPUNB_H a) { return f(__GPUNB_OF(a)); } \
  __GPUNB __GPUNB_H2 name2(__GPUNB_H2 a) { return {name(a.x), name(a.y)}; }
#define __GPUNB_FUNCTION(f) __GPUNB_ONE(h##f, h2##f, f)
__GPUNB_ONE(__hneg, __hneg2, -) __GPUNB_ONE(__habs, __habs2, fabs) __GPUNB_ONE(hrcp, h2rcp, 1 /)
__GPUNB_FUNCTION(sqrt) __GPUNB_FUNCTION(rsqrt) __GPUNB_FUNCTION(sin) __GPUNB_FUNCTION(cos) __GPUNB_FUNCTION(tanh)
__GPUNB_FUNCTION(exp) __GPUNB_FUNCTION(exp2) __GPUNB_FUNCTION(exp10) __GPUNB_FUNCTION(log) __GPUNB_FUNCTION(log2) __GPUNB_FUNCTION(log10)
__GPUNB_FUNCTION(floor) __GPUNB_FUNCTION(ceil) __GPUNB_FUNCTION(trunc) __GPUNB_FUNCTION(rint)
__GPUNB_ONE(htanh_approx, h2tanh_approx, tanh)
__GPUNB __GPUNB_H2 __hcmadd(__GPUNB_H2 a, __GPUNB_H2 b, __GPUNB_H2 c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}
#define __GPUNB_UNARY_OPERATORS(T, negate, ...) \
  __GPUNB T operator-(T a) { return negate(a); } \
  __GPUNB T operator+(T a) { return a; } \
  __GPUNB T &operator++(T &a) { return a += T(__VA_ARGS__); } \
  __GPUNB T &operator--(T &a) { return a -= T(__VA_ARGS__); } \
  __GPUNB T operator++(T &a, int) { T old = a; return ++a, old; } \
  __GPUNB T operator--(T &a, int) { T old = a; return --a, old; }
__GPUNB_UNARY_OPERATORS(__GPUNB_H, __hneg, 1) __GPUNB_UNARY_OPERATORS(__GPUNB_H2, __hneg2, 1, 1)

__GPUNB bool __hisnan(__GPUNB_H a) { return isnan((float)a); }
__GPUNB int __hisinf(__GPUNB_H a) { return isinf((float)a) ? (float)a < 0 ? -1 : 1 : 0; }
__GPUNB __GPUNB_H2 __hisnan2(__GPUNB_H2 a) { return {(float)__hisnan(a.x), (float)__hisnan(a.y)}; }
#define __GPUNB_HOLDS(name, ...) \
  __GPUNB bool __h##name(__GPUNB_H a, __GPUNB_H b) { return __VA_ARGS__; } \
  __GPUNB bool __hb##name##2(__GPUNB_H2 a, __GPUNB_H2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  __GPUNB __GPUNB_H2 __h##name##2(__GPUNB_H2 a, __GPUNB_H2 b) { return {(float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y)}; } \
  __GPUNB unsigned __h##name##2_mask(__GPUNB_H2 a, __GPUNB_H2 b) { return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; }
#define __GPUNB_COMPARE(name, op) \
  __GPUNB bool operator op(__GPUNB_H a, __GPUNB_H b) { return (float)a op (float)b; } \
  __GPUNB bool operator op(__GPUNB_H2 a, __GPUNB_H2 b) { return a.x op b.x && a.y op b.y; } \
  __GPUNB_HOLDS(name, a op b && !__hisnan(a) && !__hisnan(b)) __GPUNB_HOLDS(name##u, a op b || __hisnan(a) || __hisnan(b))
__GPUNB_COMPARE(eq, ==) __GPUNB_COMPARE(ne, !=) __GPUNB_COMPARE(lt, <) __GPUNB_COMPARE(le, <=) __GPUNB_COMPARE(gt, >) __GPUNB_COMPARE(ge, >=)

__GPUNB_SHUFFLES(__GPUNB_H) __GPUNB_SHUFFLES(__GPUNB_H2)
__GPUNB_ATOMIC(atomicAdd, __GPUNB_H, __counts, old + v) __GPUNB_ATOMIC(atomicAdd, __GPUNB_H2, __counts, old + v)

#undef __GPUNB_H
#undef __GPUNB_H2
#undef __GPUNB_RAW
#undef __GPUNB_RAW2
#undef __GPUNB_FRACTION
#undef __GPUNB_NAME
