// The functions of package math that differ from C's.
#pragma once

namespace go::math {
GO_FUNC uint32 Float32bits(float32 x) { return __float_as_uint(x); }
GO_FUNC float32 Float32frombits(uint32 x) { return __uint_as_float(x); }
GO_FUNC uint64 Float64bits(float64 x) { return __double_as_longlong(x); }
GO_FUNC float64 Float64frombits(uint64 x) { return __longlong_as_double(x); }
GO_FUNC float64 Inf(int64 sign) { return Float64frombits(sign >= 0 ? 0x7ffull << 52 : 0xfffull << 52); }
GO_FUNC float64 NaN() { return Float64frombits(0x7ff8000000000001); }
template <class T> GO_FUNC bool IsNaN(T x) { return x != x; }
template <class T> GO_FUNC bool IsInf(T x, int64 sign) { return isinf(x) && (sign == 0 || (sign > 0) == (x > 0)); }
template <class T> GO_FUNC bool Signbit(T x) { return signbit(x); }

template <class T> GO_FUNC T Dim(T x, T y) { return x - y <= 0 ? 0 : x - y; }
template <class T> GO_FUNC T Max(T x, T y) { return IsInf(x, 1) ? x : IsInf(y, 1) ? y : go::fmax(x, y); }
template <class T> GO_FUNC T Min(T x, T y) { return IsInf(x, -1) ? x : IsInf(y, -1) ? y : go::fmin(x, y); }
GO_FUNC float64 Nextafter(float64 x, float64 y) { return x == y ? x : nextafter(x, y); }
GO_FUNC float32 Nextafter32(float32 x, float32 y) { return x == y ? x : nextafterf(x, y); }

GO_FUNC int narrow(int64 n) { return int(go::max<int64>(go::min<int64>(n, 1 << 30), -(1 << 30))); }
GO_FUNC float64 Ldexp(float64 x, int64 n) { return ldexp(x, narrow(n)); }
GO_FUNC float64 Pow10(int64 n) { return n < -323 ? 0 : ::pow(10.0, float64(n)); }
GO_FUNC int64 Ilogb(float64 x) { return x == 0 ? -(1ll << 31) : isfinite(x) ? ilogb(x) : (1ll << 31) - 1; }
GO_FUNC float64 Erfcinv(float64 x) { return erfinv(1 - x); }

// Adding 0 takes the sign from a zero.
GO_FUNC float64 J1(float64 x) { return j1(x) + 0.0; }
GO_FUNC float64 Jn(int64 n, float64 x) { return (x == 0 ? n == 0 : n < 0 ? jn(-narrow(n), -x) : jn(narrow(n), x)) + 0.0; }
GO_FUNC float64 Yn(int64 n, float64 x) { return (n < 0 ? (n & 1 ? -1 : 1) * yn(-narrow(n), x + 0.0) : yn(narrow(n), x + 0.0)) + 0.0; }

GO_FUNC Pair<float64, float64> Sincos(float64 x) { return {sin(x), cos(x)}; }
GO_FUNC Pair<float64, float64> Modf(float64 x) { return {trunc(x), ::copysign(x - trunc(x), x)}; }
GO_FUNC Pair<float64, int64> Frexp(float64 x) {
  int n = 0;
  float64 fraction = isfinite(x) ? frexp(x, &n) : x;
  return {fraction, n};
}
GO_FUNC Pair<float64, int64> Lgamma(float64 x) {
  return {isinf(x) ? x : lgamma(x), x < 0 && x != floor(x) && fmod(floor(x), 2.0) != 0 ? -1 : 1};
}
}
