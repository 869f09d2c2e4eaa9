// What CUDA C++ has without any #include. It precedes every compilation, so it
// includes no standard header, and it declares only names that NVRTC declares too.
//
// A whole program (__GPUNB_PROGRAM) gets the C library's real headers, as from nvcc. It is compiled
// once for the device and once for the host, where __CUDA_ARCH__ is undefined and no device code runs.
#pragma once

// A plain C++ file gets here through float16.h, and has no use for CUDA's keywords.
#ifndef __GPUNB_PLAIN
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 9
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION 12090
#define __GPUNB_SIMULATOR__ 1
#ifdef __GPUNB_PROGRAM
#define __NVCC__ 1
#endif

// Package instrument acts on these, so they must outlast the preprocessor.
#define __global__ __global__
#define __device__ __device__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __launch_bounds__ __launch_bounds__
#define __host__ __host__
#endif

#ifdef __GPUNB_PROGRAM
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>
#else
#define __CUDACC_RTC__ 1
#define __CUDA_RUNTIME_H__
#endif

#define __grid_constant__
#define __maxnreg__(n)
#define __forceinline__ inline
#define __inline_hint__
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __align__(n)
#define __builtin_assume(x) ((void)0)
#define __assume(x) ((void)0)

// Everything here is inlined, so that the runner sees the user's own line as its caller.
#define __GPUNB inline __attribute__((always_inline))
#ifdef __GPUNB_WEIGHING
#define __GPUNB_LOCAL
#else
#define __GPUNB_LOCAL __thread __attribute__((tls_model("initial-exec")))
#endif

#ifndef NULL
#define NULL __null
#endif
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;

#include "vector.h"

extern const __GPUNB_LOCAL uint3 threadIdx asm("__gpunb_threadIdx");
extern const __GPUNB_LOCAL uint3 blockIdx asm("__gpunb_blockIdx");
extern const __GPUNB_LOCAL uint3 blockDim asm("__gpunb_blockDim");
extern const __GPUNB_LOCAL uint3 gridDim asm("__gpunb_gridDim");
constexpr int warpSize = 32;

#include "runtime.h"
#include "math.h"
#include "intrinsics.h"
#include "atomic.h"
#include "warp.h"
