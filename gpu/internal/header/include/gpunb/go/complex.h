// Complex numbers. As in Go, products and quotients are worked out in double precision.
#pragma once

namespace go {
template <class T> struct Complex { T re, im; };
inline namespace types {
typedef Complex<float32> complex64;
typedef Complex<float64> complex128;
}

template <class To, class T> GO_FUNC To toComplex(Complex<T> a) { return {decltype(To::re)(a.re), decltype(To::re)(a.im)}; }
template <class T> GO_FUNC bool operator==(Complex<T> a, Complex<T> b) { return a.re == b.re && a.im == b.im; }
template <class T> GO_FUNC Complex<T> operator-(Complex<T> a) { return {-a.re, -a.im}; }
template <class T> GO_FUNC Complex<T> operator+(Complex<T> a, Complex<T> b) { return {a.re + b.re, a.im + b.im}; }
template <class T> GO_FUNC Complex<T> operator-(Complex<T> a, Complex<T> b) { return {a.re - b.re, a.im - b.im}; }
template <class T> GO_FUNC Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {T(float64(a.re) * b.re - float64(a.im) * b.im), T(float64(a.re) * b.im + float64(a.im) * b.re)};
}

// This is Smith's method, with the infinities and zeros of C99's annex G.
template <class T> GO_FUNC Complex<T> operator/(Complex<T> x, Complex<T> y) {
  float64 a = x.re, b = x.im, c = y.re, d = y.im, inf = bitsAs<float64>(0x7ffull << 52);
  bool wide = ::fabs(c) >= ::fabs(d);
  float64 ratio = wide ? d / c : c / d, size = wide ? c + ratio * d : d + ratio * c;
  float64 re = (wide ? a + b * ratio : a * ratio + b) / size, im = (wide ? b - a * ratio : b * ratio - a) / size;
  auto unit = [](float64 v) { return ::copysign(isinf(v) ? 1.0 : 0.0, v); };
  if (re == re || im == im) {
  } else if (c == 0 && d == 0 && (a == a || b == b)) {
    re = ::copysign(inf, c) * a, im = ::copysign(inf, c) * b;
  } else if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d)) {
    re = inf * (unit(a) * c + unit(b) * d), im = inf * (unit(b) * c - unit(a) * d);
  } else if ((isinf(c) || isinf(d)) && isfinite(a) && isfinite(b)) {
    re = 0 * (a * unit(c) + b * unit(d)), im = 0 * (b * unit(c) - a * unit(d));
  }
  return {T(re), T(im)};
}
}
