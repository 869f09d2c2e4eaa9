// What CUDA C needs to mean the same as the Go that it was translated from: the types, integers
// that wrap, checked indexes and panics. The files in go/ have the rest, for kernels that need it.
#pragma once

#define GO_FUNC __device__ inline __attribute__((always_inline))
#define GO_COLD __device__ __attribute__((noinline))

namespace go {
inline namespace types {
typedef signed char int8;
typedef short int16;
typedef int int32;
typedef long long int64;
typedef unsigned char uint8;
typedef unsigned short uint16;
typedef unsigned uint32;
typedef unsigned long long uint64;
typedef float float32;
typedef double float64;

// Arithmetic on wrap(x) is unsigned, so it overflows as Go's does, where C++ leaves that undefined.
GO_FUNC uint32 wrap(int32 x) { return x; }
GO_FUNC uint32 wrap(uint32 x) { return x; }
GO_FUNC uint64 wrap(int64 x) { return x; }
GO_FUNC uint64 wrap(uint64 x) { return x; }
}

template <class T> constexpr bool isSigned = T(-1) < T(0);
template <class T> constexpr uint64 largest = ~0ull >> (64 - 8 * sizeof(T) + isSigned<T>);
template <class A, class B> struct Pair { A r0; B r1; };

template <class T> GO_FUNC T zero() { return {}; }

// NVIDIA's assembler widens the operand of neg.s16 and not its result, so -(-32768) comes out
// positive. Hiding the wide value keeps the compiler from narrowing any arithmetic to that.
GO_FUNC int16 toInt16(uint32 x) {
#ifndef __GPUNB_SIMULATOR__
  asm("" : "+r"(x));
#endif
  return int16(x);
}

template <class To, class From> GO_FUNC To bitsAs(From from) {
  union { From from; To to; } both = {from};
  return both.to;
}
}

#include "go/panic.h"
#include "go/slice.h"

namespace go {
template <class T> GO_FUNC T div(T a, T b, Where where = Where()) {
  GO_REQUIRE(b != 0, "runtime error: integer divide by zero", 0, 0, Signed, where);
  if constexpr (isSigned<T> && sizeof a == 2) return toInt16(a / b);
  return isSigned<T> && b == T(-1) ? T(-wrap(a)) : T(a / b);
}
template <class T> GO_FUNC T rem(T a, T b, Where where = Where()) {
  GO_REQUIRE(b != 0, "runtime error: integer divide by zero", 0, 0, Signed, where);
  return isSigned<T> && b == T(-1) ? T(0) : T(a % b);
}

template <class T, class N> GO_FUNC T shl(T a, N n, Where where = Where()) {
  GO_REQUIRE(n >= 0, "runtime error: negative shift amount", 0, 0, Signed, where);
  return uint64(n) < 8 * sizeof a ? T(wrap(a) << uint32(n)) : T(0);
}
template <class T, class N> GO_FUNC T shr(T a, N n, Where where = Where()) {
  GO_REQUIRE(n >= 0, "runtime error: negative shift amount", 0, 0, Signed, where);
  return uint64(n) < 8 * sizeof a ? T(a >> uint32(n)) : T(a < 0 ? -1 : 0);
}

// Go leaves it to the processor what becomes of a float that doesn't fit. This is amd64's answer.
template <class T, class F> GO_FUNC T toInt(F x) {
  constexpr F two31 = 2147483648.0, two63 = 9223372036854775808.0;
  if constexpr (sizeof(T) < 4 || sizeof(T) == 4 && isSigned<T>) return T(::fabs(x) < two31 ? int32(x) : int32(1u << 31));
  else if constexpr (sizeof(T) == 4 || isSigned<T>) return T(::fabs(x) < two63 ? int64(x) : int64(1ull << 63));
  else return x < two63 ? toInt<int64>(x) : toInt<int64>(x - two63) | 1ull << 63;
}

template <class T> GO_FUNC T min(T a, T b) { return a < b ? a : b; }
template <class T> GO_FUNC T max(T a, T b) { return a > b ? a : b; }

// Unlike fmin and fmax, Go's pass a NaN on.
template <class T> GO_FUNC T fmin(T a, T b) {
#if __CUDA_ARCH__ >= 800 && !defined(__GPUNB_SIMULATOR__)
  if constexpr (sizeof(T) == 4) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#elif defined(__GPUNB_WEIGHING)
  return ::fmin(a, b);
#endif
  return a < b || a != a || a == b && signbit(a) ? a : b;
}
template <class T> GO_FUNC T fmax(T a, T b) {
#if __CUDA_ARCH__ >= 800 && !defined(__GPUNB_SIMULATOR__)
  if constexpr (sizeof(T) == 4) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#elif defined(__GPUNB_WEIGHING)
  return ::fmax(a, b);
#endif
  return a > b || a != a || a == b && !signbit(a) ? a : b;
}

template <class Thread> GO_FUNC Thread thread() {
  return {{threadIdx.x, threadIdx.y, threadIdx.z}, {blockIdx.x, blockIdx.y, blockIdx.z},
          {blockDim.x, blockDim.y, blockDim.z}, {gridDim.x, gridDim.y, gridDim.z},
          {int64(blockIdx.x) * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z}};
}
}
