// Intrinsics on bits, integers and floating-point numbers.
#pragma once

__GPUNB int __popcll(unsigned long long x) {
  __GPUNB_TAKES(int, 1, 1, x, x)
  x -= x >> 1 & 0x5555555555555555;
  x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
  return ((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}
__GPUNB int __popc(unsigned x) { return __popcll(x); }
__GPUNB int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__GPUNB int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__GPUNB int __ffs(int x) { return __builtin_ffs(x); }
__GPUNB int __ffsll(long long x) { return __builtin_ffsll(x); }
__GPUNB unsigned long long __brevll(unsigned long long x) {
  __GPUNB_TAKES(unsigned long long, 1, 1, x, x)
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
__GPUNB unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
__GPUNB unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  __GPUNB_TAKES(unsigned, 1, 0, x, y)
  unsigned long long bytes = (unsigned long long)y << 32 | x;
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= (unsigned)(bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
  return result;
}
__GPUNB unsigned __funnelshift_lc(unsigned lo, unsigned hi, unsigned n) { return ((unsigned long long)hi << 32 | lo) << min(n, 32u) >> 32; }
__GPUNB unsigned __funnelshift_rc(unsigned lo, unsigned hi, unsigned n) { return ((unsigned long long)hi << 32 | lo) >> min(n, 32u); }
__GPUNB unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned n) { return __funnelshift_lc(lo, hi, n & 31); }
__GPUNB unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned n) { return __funnelshift_rc(lo, hi, n & 31); }
__GPUNB unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  for (int by = offset > 0 ? 1 : -1; base < 32; base += by)
    if (mask >> base & 1 && (offset -= by) == 0) return base;
  return ~0u;
}

__GPUNB int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
__GPUNB unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__GPUNB int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__GPUNB unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
__GPUNB long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
__GPUNB unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
__GPUNB int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
__GPUNB int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
__GPUNB unsigned __uhadd(unsigned a, unsigned b) { return ((unsigned long long)a + b) >> 1; }
__GPUNB unsigned __urhadd(unsigned a, unsigned b) { return ((unsigned long long)a + b + 1) >> 1; }
__GPUNB unsigned __sad(int a, int b, unsigned c) { return (a > b ? a - b : b - a) + c; }
__GPUNB unsigned __usad(unsigned a, unsigned b, unsigned c) { return (a > b ? a - b : b - a) + c; }
__GPUNB int __dp4a(char4 a, char4 b, int c) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w + c; }
__GPUNB unsigned __dp4a(uchar4 a, uchar4 b, unsigned c) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w + c; }
__GPUNB int __dp4a(int a, int b, int c) { __GPUNB_TAKES(int, 0, 0, a + c, b) return __dp4a(__gpunb::__bits<char4>(a), __gpunb::__bits<char4>(b), c); }
__GPUNB unsigned __dp4a(unsigned a, unsigned b, unsigned c) { __GPUNB_TAKES(unsigned, 0, 0, a + c, b) return __dp4a(__gpunb::__bits<uchar4>(a), __gpunb::__bits<uchar4>(b), c); }
#define __GPUNB_DP2A(I, A, B) \
  __GPUNB I __dp2a_lo(A a, B b, I c) { return a.x * b.x + a.y * b.y + c; } \
  __GPUNB I __dp2a_hi(A a, B b, I c) { return a.x * b.z + a.y * b.w + c; } \
  __GPUNB I __dp2a_lo(I a, I b, I c) { return __dp2a_lo(__gpunb::__bits<A>(a), __gpunb::__bits<B>(b), c); } \
  __GPUNB I __dp2a_hi(I a, I b, I c) { return __dp2a_hi(__gpunb::__bits<A>(a), __gpunb::__bits<B>(b), c); }
__GPUNB_DP2A(int, short2, char4) __GPUNB_DP2A(unsigned, ushort2, uchar4)

// Operations on each of the bytes, or each of the halves, of two words.
#define __GPUNB_PARTS(name, T, ...) \
  __GPUNB unsigned name(unsigned x, unsigned y) { \
    __GPUNB_TAKES(unsigned, 4, 0, x, y) \
    constexpr int bits = 8 * sizeof(T), all = (1 << bits) - 1, least = (T)-1 < 0 ? -(1 << (bits - 1)) : 0, most = least + all; \
    unsigned result = 0; \
    for (int i = 0; i < 32; i += bits) { int a = (T)(x >> i), b = (T)(y >> i); result |= (unsigned)((__VA_ARGS__) & all) << i; } \
    return (void)most, result; \
  }
#define __GPUNB_TEST(name, T, op) __GPUNB_PARTS(__vcmp##name, T, -(a op b)) __GPUNB_PARTS(__vset##name, T, a op b)
#define __GPUNB_SIGNED_PARTS(sign, T) \
  __GPUNB_PARTS(__vmin##sign, T, min(a, b)) __GPUNB_PARTS(__vmax##sign, T, max(a, b)) __GPUNB_PARTS(__vabsdiff##sign, T, abs(a - b)) \
  __GPUNB_PARTS(__vavg##sign, T, (a + b + (a + b >= 0)) >> 1) \
  __GPUNB_TEST(gt##sign, T, >) __GPUNB_TEST(lt##sign, T, <) __GPUNB_TEST(ge##sign, T, >=) __GPUNB_TEST(le##sign, T, <=) \
  __GPUNB unsigned __vsad##sign(unsigned a, unsigned b) { \
    a = __vabsdiff##sign(a, b); \
    return sizeof(T) == 1 ? __dp4a(a, 0x01010101u, 0u) : (a & 0xffff) + (a >> 16); \
  }
#define __GPUNB_ALL_PARTS(n, S, U) \
  __GPUNB_SIGNED_PARTS(s##n, S) __GPUNB_SIGNED_PARTS(u##n, U) __GPUNB_TEST(eq##n, U, ==) __GPUNB_TEST(ne##n, U, !=) \
  __GPUNB_PARTS(__vadd##n, U, a + b) __GPUNB_PARTS(__vsub##n, U, a - b) __GPUNB_PARTS(__vhaddu##n, U, (a + b) / 2) \
  __GPUNB_PARTS(__vaddus##n, U, min(a + b, most)) __GPUNB_PARTS(__vsubus##n, U, max(a - b, 0)) \
  __GPUNB_PARTS(__vaddss##n, S, min(max(a + b, least), most)) __GPUNB_PARTS(__vsubss##n, S, min(max(a - b, least), most)) \
  __GPUNB unsigned __vneg##n(unsigned a) { return __vsub##n(0, a); } \
  __GPUNB unsigned __vnegss##n(unsigned a) { return __vsubss##n(0, a); } \
  __GPUNB unsigned __vabs##n(unsigned a) { return __vabsdiffs##n(a, 0); } \
  __GPUNB unsigned __vabsss##n(unsigned a) { return __vmaxs##n(a, __vnegss##n(a)); }
__GPUNB_ALL_PARTS(4, signed char, unsigned char)
__GPUNB_ALL_PARTS(2, short, unsigned short)

// The instructions for dynamic programming, on whole words.
#define __GPUNB_DYNAMIC(m, op) \
  __GPUNB_CHOICES(m, op, int, s32) __GPUNB_CHOICES(m, op, unsigned, u32) \
  __GPUNB int __vi##m##_s32_relu(int a, int b) { return max(m(a, b), 0); } \
  __GPUNB int __vi##m##3_s32_relu(int a, int b, int c) { return __vi##m##_s32_relu(m(a, b), c); } \
  __GPUNB int __viadd##m##_s32_relu(int a, int b, int c) { return __vi##m##_s32_relu(a + b, c); }
#define __GPUNB_CHOICES(m, op, T, t) \
  __GPUNB T __vi##m##3_##t(T a, T b, T c) { return m(m(a, b), c); } \
  __GPUNB T __viadd##m##_##t(T a, T b, T c) { return m(a + b, c); } \
  __GPUNB T __vib##m##_##t(T a, T b, bool *first) { return *first = a op b, m(a, b); }
__GPUNB_DYNAMIC(max, >=) __GPUNB_DYNAMIC(min, <=)

__GPUNB int __float_as_int(float x) { return __gpunb::__bits<int>(x); }
__GPUNB unsigned __float_as_uint(float x) { return __gpunb::__bits<unsigned>(x); }
__GPUNB float __int_as_float(int x) { return __gpunb::__bits<float>(x); }
__GPUNB float __uint_as_float(unsigned x) { return __gpunb::__bits<float>(x); }
__GPUNB long long __double_as_longlong(double x) { return __gpunb::__bits<long long>(x); }
__GPUNB double __longlong_as_double(long long x) { return __gpunb::__bits<double>(x); }
__GPUNB int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__GPUNB int __double2loint(double x) { return __double_as_longlong(x); }
__GPUNB double __hiloint2double(int hi, int lo) { return __longlong_as_double((unsigned long long)hi << 32 | (unsigned)lo); }

// The fast functions are as exact here as the ordinary ones.
#define __GPUNB_FAST(name) __GPUNB float __##name(float x) { __GPUNB_TAKES(float, 2, 1, x, x) return __builtin_##name(x); }
__GPUNB_FAST(sinf) __GPUNB_FAST(cosf) __GPUNB_FAST(tanf) __GPUNB_FAST(tanhf) __GPUNB_FAST(expf)
__GPUNB float __exp10f(float x) { __GPUNB_TAKES(float, 2, 1, x, x) return exp10f(x); }
__GPUNB_FAST(logf) __GPUNB_FAST(log2f) __GPUNB_FAST(log10f)
__GPUNB float __powf(float x, float y) { __GPUNB_TAKES(float, 4, 2, x, y) return powf(x, y); }
__GPUNB void __sincosf(float x, float *s, float *c) { *s = __sinf(x), *c = __cosf(x); }
__GPUNB float __fdividef(float x, float y) { __GPUNB_TAKES(float, 2, 1, x, y) return x / y; }
__GPUNB float __saturatef(float x) { __GPUNB_TAKES(float, 1, 0, x, x) return x > 0 ? x < 1 ? x : 1 : 0; }
__GPUNB float __frsqrt_rn(float x) { return rsqrtf(x); }

namespace __gpunb {
enum __mode { __rn, __rz, __ru, __rd };

// __toward turns a result rounded to nearest into one rounded as asked, given the sign of what rounding lost.
template <class __T, class __E> __GPUNB __T __toward(__mode mode, __T near, __E lost) {
  if (mode == __rn) return near;
  __GPUNB_TAKES(__T, 0, 0, near, near)
  if (mode == __rz) mode = near < 0 ? __ru : near > 0 ? __rd : __rn;
  if (mode == __ru && lost > 0) return nextafter(near, (__T)__builtin_inf());
  return mode == __rd && lost < 0 ? nextafter(near, -(__T)__builtin_inf()) : near;
}
template <class __T, class __W> __GPUNB __T __narrow(__mode mode, __W exact) { return __toward(mode, (__T)exact, exact - (__T)exact); }
template <class __T> __GPUNB __T __lost(__T a, __T b) {
  __T s = a + b, part = s - a;
  return (a - (s - part)) + (b - part);
}
template <class __T> __GPUNB __T __sum(__mode mode, __T a, __T b) { return __toward(mode, a + b, __lost(a, b)); }
// __fused finds what a fused multiply-add lost as Boldo and Muller do.
__GPUNB double __fused(__mode mode, double a, double b, double c) {
  double near = fma(a, b, c), product = a * b, rest = fma(a, b, -product), low = c + rest;
  return __toward(mode, near, (product + low - near + __lost(product, low)) + __lost(c, rest));
}

// __whole converts as a card does: NaN gives 0, and what is out of range the nearest end.
template <class __I> __GPUNB __I __whole(__mode mode, double x) {
  constexpr bool isSigned = (__I)-1 < 0;
  constexpr __I most = isSigned ? (__I)(~0ull >> (65 - 8 * sizeof(__I))) : (__I)-1, least = isSigned ? -most - 1 : 0;
  x = mode == __rn ? rint(x) : mode == __rz ? trunc(x) : mode == __ru ? ceil(x) : floor(x);
  return x != x ? 0 : x >= (double)most ? most : x <= (double)least ? least : (__I)x;
}
}

#define __GPUNB_ARITHMETIC(T, p, m) \
  __GPUNB T __##p##add_##m(T a, T b) { return __gpunb::__sum(__gpunb::__##m, a, b); } \
  __GPUNB T __##p##sub_##m(T a, T b) { return __gpunb::__sum(__gpunb::__##m, a, -b); } \
  __GPUNB T __##p##mul_##m(T a, T b) { return __gpunb::__toward(__gpunb::__##m, a * b, fma(a, b, -(a * b))); } \
  __GPUNB T __##p##div_##m(T a, T b) { return __gpunb::__toward(__gpunb::__##m, a / b, fma(-(a / b), b, a) / b); } \
  __GPUNB T __##p##rcp_##m(T a) { return __##p##div_##m(1, a); } \
  __GPUNB T __##p##sqrt_##m(T a) { return __gpunb::__toward(__gpunb::__##m, sqrt(a), fma(-sqrt(a), sqrt(a), a)); }
#define __GPUNB_CONVERT(I, name, m) \
  __GPUNB I __float2##name##_##m(float x) { __GPUNB_TAKES(I, 1, 1, x, x) return __gpunb::__whole<I>(__gpunb::__##m, x); } \
  __GPUNB I __double2##name##_##m(double x) { __GPUNB_TAKES(I, 1, 1, x, x) return __gpunb::__whole<I>(__gpunb::__##m, x); } \
  __GPUNB float __##name##2float_##m(I x) { __GPUNB_TAKES(float, 1, 0, x, x) return __gpunb::__narrow<float>(__gpunb::__##m, (long double)x); } \
  __GPUNB double __##name##2double_##m(I x) { __GPUNB_TAKES(double, 1, 1, x, x) return __gpunb::__narrow<double>(__gpunb::__##m, (long double)x); }
#define __GPUNB_ROUNDED(m) \
  __GPUNB_ARITHMETIC(float, f, m) __GPUNB_ARITHMETIC(double, d, m) \
  __GPUNB_CONVERT(int, int, m) __GPUNB_CONVERT(unsigned, uint, m) __GPUNB_CONVERT(long long, ll, m) __GPUNB_CONVERT(unsigned long long, ull, m) \
  __GPUNB float __double2float_##m(double x) { return __gpunb::__narrow<float>(__gpunb::__##m, x); } \
  __GPUNB float __fmaf_##m(float a, float b, float c) { \
    return __gpunb::__toward(__gpunb::__##m, fmaf(a, b, c), __dadd_##m((double)a * b, c) - fmaf(a, b, c)); \
  } \
  __GPUNB float __fmaf_ieee_##m(float a, float b, float c) { return __fmaf_##m(a, b, c); } \
  __GPUNB double __fma_##m(double a, double b, double c) { return __gpunb::__fused(__gpunb::__##m, a, b, c); }
__GPUNB_ROUNDED(rn) __GPUNB_ROUNDED(rz) __GPUNB_ROUNDED(ru) __GPUNB_ROUNDED(rd)

// Cache hints change nothing here.
#define __GPUNB_LOAD(name) template <class __T> __GPUNB __T name(const __T *p) { return *p; }
#define __GPUNB_STORE(name) template <class __T, class __V> __GPUNB void name(__T *p, __V value) { *p = value; }
__GPUNB_LOAD(__ldg) __GPUNB_LOAD(__ldca) __GPUNB_LOAD(__ldcg) __GPUNB_LOAD(__ldcs) __GPUNB_LOAD(__ldlu) __GPUNB_LOAD(__ldcv)
__GPUNB_STORE(__stwb) __GPUNB_STORE(__stcg) __GPUNB_STORE(__stcs) __GPUNB_STORE(__stwt)
