// The built-in vector types.
#pragma once

#define __GPUNB_VECTORS(N, T) \
  struct N##1 { T x; }; \
  struct __align__(2 * sizeof(T)) N##2 { T x, y; }; \
  struct N##3 { T x, y, z; }; \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) N##4 { T x, y, z, w; }; \
  __GPUNB constexpr N##1 make_##N##1(T x) { return {x}; } \
  __GPUNB constexpr N##2 make_##N##2(T x, T y) { return {x, y}; } \
  __GPUNB constexpr N##3 make_##N##3(T x, T y, T z) { return {x, y, z}; } \
  __GPUNB constexpr N##4 make_##N##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__GPUNB_VECTORS(char, signed char)
__GPUNB_VECTORS(uchar, unsigned char)
__GPUNB_VECTORS(short, short)
__GPUNB_VECTORS(ushort, unsigned short)
__GPUNB_VECTORS(int, int)
__GPUNB_VECTORS(uint, unsigned)
__GPUNB_VECTORS(long, long)
__GPUNB_VECTORS(ulong, unsigned long)
__GPUNB_VECTORS(longlong, long long)
__GPUNB_VECTORS(ulonglong, unsigned long long)
__GPUNB_VECTORS(float, float)
__GPUNB_VECTORS(double, double)

#define __GPUNB_ALIGNED(N, T, bytes) \
  struct __align__(bytes) N##4_##bytes##a { T x, y, z, w; }; \
  __GPUNB constexpr N##4_##bytes##a make_##N##4_##bytes##a(T x, T y, T z, T w) { return {x, y, z, w}; }
#define __GPUNB_WIDE(N, T) __GPUNB_ALIGNED(N, T, 16) __GPUNB_ALIGNED(N, T, 32)
__GPUNB_WIDE(long, long) __GPUNB_WIDE(ulong, unsigned long) __GPUNB_WIDE(longlong, long long) __GPUNB_WIDE(ulonglong, unsigned long long)
__GPUNB_WIDE(double, double)

struct dim3 {
  unsigned x, y, z;
  __GPUNB constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __GPUNB constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __GPUNB constexpr operator uint3() const { return {x, y, z}; }
};
