// The math library: the host's, under CUDA's names and overloads.
#pragma once

// A card reduces a large angle by a much longer route, which counts as a site of its own.
namespace __gpunb {
__GPUNB void __reduce(double angle, double most) {
#ifndef __GPUNB_WEIGHING
  if (angle > most || angle < -most) __site<1>();
#endif
}
double __frexp(double, int *) asm("frexp");
double __modf(double, double *) asm("modf");
double __remquo(double, double, int *) asm("remquo");
}

#ifdef __GPUNB_PROGRAM
#include "libc.h"
#else
#define __GPUNB_UNARY(R, RF, name) \
  extern "C" R name(double) noexcept; \
  extern "C" RF name##f(float) noexcept; \
  __GPUNB RF name(float x) { return name##f(x); } \
  template <class __T, class = decltype(__T() % 1)> __GPUNB R name(__T x) { return name((double)x); }
#define __GPUNB_REAL(name) __GPUNB_UNARY(double, float, name)

#define __GPUNB_PERIODIC(name) \
  __GPUNB double name(double x) { return __gpunb::__reduce(x, 0x1p31), __builtin_##name(x); } \
  __GPUNB float name##f(float x) { return __gpunb::__reduce(x, 105615), __builtin_##name##f(x); } \
  __GPUNB float name(float x) { return name##f(x); } \
  template <class __T, class = decltype(__T() % 1)> __GPUNB double name(__T x) { return name((double)x); }
__GPUNB_PERIODIC(sin) __GPUNB_PERIODIC(cos) __GPUNB_PERIODIC(tan)

__GPUNB_REAL(asin) __GPUNB_REAL(acos) __GPUNB_REAL(atan)
__GPUNB_REAL(sinh) __GPUNB_REAL(cosh) __GPUNB_REAL(tanh) __GPUNB_REAL(asinh) __GPUNB_REAL(acosh) __GPUNB_REAL(atanh)
__GPUNB_REAL(exp) __GPUNB_REAL(exp2) __GPUNB_REAL(exp10) __GPUNB_REAL(expm1)
__GPUNB_REAL(log) __GPUNB_REAL(log2) __GPUNB_REAL(log10) __GPUNB_REAL(log1p) __GPUNB_REAL(logb)
__GPUNB_REAL(sqrt) __GPUNB_REAL(cbrt) __GPUNB_REAL(fabs) __GPUNB_REAL(erf) __GPUNB_REAL(erfc) __GPUNB_REAL(tgamma) __GPUNB_REAL(lgamma)
__GPUNB_REAL(floor) __GPUNB_REAL(ceil) __GPUNB_REAL(trunc) __GPUNB_REAL(round) __GPUNB_REAL(rint) __GPUNB_REAL(nearbyint)
__GPUNB_REAL(j0) __GPUNB_REAL(j1) __GPUNB_REAL(y0) __GPUNB_REAL(y1)
__GPUNB_UNARY(int, int, ilogb) __GPUNB_UNARY(long, long, lrint) __GPUNB_UNARY(long, long, lround)
__GPUNB_UNARY(long long, long long, llrint) __GPUNB_UNARY(long long, long long, llround)

// Mixed arguments are promoted to double, as in <cmath>.
#define __GPUNB_BINARY(name) \
  extern "C" double name(double, double) noexcept; \
  extern "C" float name##f(float, float) noexcept; \
  __GPUNB float name(float x, float y) { return name##f(x, y); } \
  template <class __T, class __U, class = decltype(__T() * 1.0 + __U() * 1.0)> __GPUNB double name(__T x, __U y) { return name((double)x, (double)y); }
__GPUNB_BINARY(pow) __GPUNB_BINARY(atan2) __GPUNB_BINARY(hypot) __GPUNB_BINARY(fmod) __GPUNB_BINARY(remainder)
__GPUNB_BINARY(fmin) __GPUNB_BINARY(fmax) __GPUNB_BINARY(fdim) __GPUNB_BINARY(copysign) __GPUNB_BINARY(nextafter)

extern "C" {
double fma(double, double, double) noexcept, ldexp(double, int) noexcept, scalbn(double, int) noexcept;
float fmaf(float, float, float) noexcept, ldexpf(float, int) noexcept, scalbnf(float, int) noexcept;
double scalbln(double, long) noexcept;
float scalblnf(float, long) noexcept;
double jn(int, double) noexcept, yn(int, double) noexcept, nan(const char *) noexcept;
float jnf(int, float) noexcept, ynf(int, float) noexcept, nanf(const char *) noexcept;
int abs(int) noexcept;
long labs(long) noexcept;
long long llabs(long long) noexcept;
}
__GPUNB float fma(float x, float y, float z) { return fmaf(x, y, z); }
__GPUNB float ldexp(float x, int n) { return ldexpf(x, n); }
__GPUNB float scalbn(float x, int n) { return scalbnf(x, n); }
__GPUNB long abs(long x) { return labs(x); }
__GPUNB long long abs(long long x) { return llabs(x); }
__GPUNB float abs(float x) { return fabsf(x); }
__GPUNB double abs(double x) { return fabs(x); }

// Results that go through a pointer are stored here, where the store is checked.
__GPUNB double frexp(double x, int *e) { int n; x = __gpunb::__frexp(x, &n); *e = n; return x; }
__GPUNB float frexpf(float x, int *e) { return frexp((double)x, e); }
__GPUNB float frexp(float x, int *e) { return frexpf(x, e); }
__GPUNB double modf(double x, double *whole) { double n; x = __gpunb::__modf(x, &n); *whole = n; return x; }
__GPUNB float modff(float x, float *whole) { double n; x = __gpunb::__modf(x, &n); *whole = n; return x; }
__GPUNB float modf(float x, float *whole) { return modff(x, whole); }
__GPUNB double remquo(double x, double y, int *q) { int n; x = __gpunb::__remquo(x, y, &n); *q = n; return x; }
__GPUNB float remquof(float x, float y, int *q) { return remquo(x, y, q); }

#define __GPUNB_CLASSES(T, f) \
  __GPUNB void sincos##f(T x, T *s, T *c) { *s = sin(x), *c = __builtin_cos##f(x); } \
  __GPUNB int __isnan##f(T x) { return __builtin_isnan(x); } \
  __GPUNB int __isinf##f(T x) { return __builtin_isinf(x); } \
  __GPUNB int __finite##f(T x) { return __builtin_isfinite(x); } \
  __GPUNB bool isnan(T x) { return __builtin_isnan(x); } \
  __GPUNB bool isinf(T x) { return __builtin_isinf(x); } \
  __GPUNB bool isfinite(T x) { return __builtin_isfinite(x); } \
  __GPUNB bool signbit(T x) { return __builtin_signbit(x); }
__GPUNB_CLASSES(float, f)
__GPUNB_CLASSES(double, )
#endif // the rest is not in a C library

__GPUNB float pow(float x, int n) { return powf(x, n); }

namespace __gpunb {
constexpr double __pi = 3.14159265358979323846;

// __erfcinv finds the root by Newton's method on the logarithm, which holds up in the tail.
inline double __erfcinv(double p) {
  if (!(p > 0 && p < 2)) return p == 0 ? __builtin_inf() : p == 2 ? -__builtin_inf() : __builtin_nan("");
  double q = p > 1 ? 2 - p : p, x = sqrt(-log(q));
  for (int i = 0; i < 12; i++) x += log(erfc(x) / q) * erfc(x) * exp(x * x) * sqrt(__pi) / 2;
  return p > 1 ? -x : x;
}

// __bessel sums the series of a modified Bessel function, whose terms all have one sign.
inline double __bessel(int order, double x) {
  double term = order ? x / 2 : 1, sum = term;
  for (int k = 1; fabs(term) > 0x1p-60 * fabs(sum); k++) sum += term *= x * x / (4.0 * k * (k + order));
  return x != x ? x : sum;
}
}

// CUDA's own additions, computed in double precision.
#define __GPUNB_EXTRA(name, ops, ...) \
  __GPUNB double name(double x) { __GPUNB_TAKES(double, 6 + ops, 1, x, x) return __VA_ARGS__; } \
  __GPUNB float name##f(float x) { __GPUNB_TAKES(float, ops, 1, x, x) return name((double)x); } \
  __GPUNB float name(float x) { return name##f(x); }
__GPUNB_EXTRA(rsqrt, 4, 1 / sqrt(x))
__GPUNB_EXTRA(rcbrt, 16, 1 / cbrt(x))
__GPUNB_EXTRA(sinpi, 18, sin(__gpunb::__pi * (x - rint(x))) * (fmod(rint(x), 2.0) != 0 ? -1 : 1))
__GPUNB_EXTRA(cospi, 18, sinpi(0.5 - fabs(fmod(x, 2.0))))
__GPUNB_EXTRA(normcdf, 50, erfc(-x / sqrt(2.0)) / 2)
__GPUNB_EXTRA(erfcx, 40, x < 25 ? exp(x * x) * erfc(x) : (1 - (0.5 - (0.75 - 1.875 / (x * x)) / (x * x)) / (x * x)) / (x * sqrt(__gpunb::__pi)))
__GPUNB_EXTRA(erfcinv, 36, __gpunb::__erfcinv(x))
__GPUNB_EXTRA(erfinv, 24, fabs(x) < 1e-4 ? (x + __gpunb::__pi / 12 * x * x * x) * sqrt(__gpunb::__pi) / 2 : copysign(erfcinv(1 - fabs(x)), x))
__GPUNB_EXTRA(cyl_bessel_i0, 40, __gpunb::__bessel(0, x))
__GPUNB_EXTRA(cyl_bessel_i1, 40, __gpunb::__bessel(1, x))
__GPUNB_EXTRA(normcdfinv, 40, -sqrt(2.0) * erfcinv(2 * x))

#define __GPUNB_BOTH(T, f) \
  __GPUNB void sincospi##f(T x, T *s, T *c) { *s = sinpi(x), *c = cospi(x); } \
  __GPUNB T rhypot##f(T x, T y) { return 1 / hypot(x, y); } \
  __GPUNB T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); } \
  __GPUNB T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); } \
  __GPUNB T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); } \
  __GPUNB T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); } \
  __GPUNB T norm##f(int n, const T *p) { T size = 0; while (n-- > 0) size = hypot(size, p[n]); return size; } \
  __GPUNB T rnorm##f(int n, const T *p) { return 1 / norm##f(n, p); } \
  __GPUNB T fdivide##f(T x, T y) { return x / y; }
__GPUNB_BOTH(float, f)
__GPUNB_BOTH(double, )
__GPUNB void sincos(float x, float *s, float *c) { sincosf(x, s, c); }
__GPUNB void sincospi(float x, float *s, float *c) { sincospif(x, s, c); }

#define __GPUNB_ORDER(R, A, B) \
  __GPUNB R min(A a, B b) { return (R)a < (R)b ? a : b; } \
  __GPUNB R max(A a, B b) { return (R)a > (R)b ? a : b; }
#define __GPUNB_ORDERS(S, U) __GPUNB_ORDER(S, S, S) __GPUNB_ORDER(U, U, U) __GPUNB_ORDER(U, S, U) __GPUNB_ORDER(U, U, S)
__GPUNB_ORDERS(int, unsigned)
__GPUNB_ORDERS(long, unsigned long)
__GPUNB_ORDERS(long long, unsigned long long)
#define __GPUNB_REAL_ORDER(R, A, B) \
  __GPUNB R min(A a, B b) { return fmin((R)a, (R)b); } \
  __GPUNB R max(A a, B b) { return fmax((R)a, (R)b); }
__GPUNB_REAL_ORDER(float, float, float) __GPUNB_REAL_ORDER(double, double, double)
__GPUNB_REAL_ORDER(double, float, double) __GPUNB_REAL_ORDER(double, double, float)
__GPUNB unsigned umin(unsigned a, unsigned b) { return min(a, b); }
__GPUNB unsigned umax(unsigned a, unsigned b) { return max(a, b); }
__GPUNB long long llmin(long long a, long long b) { return min(a, b); }
__GPUNB long long llmax(long long a, long long b) { return max(a, b); }
__GPUNB unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
__GPUNB unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }
