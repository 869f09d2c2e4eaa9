#pragma once
#ifndef __CUDACC__
#include <cuda_runtime.h>
#include <math.h>
#endif

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __GPUNB_COMPLEX(C, T, f) \
  __GPUNB C make_##C(T re, T im) { return {re, im}; } \
  __GPUNB T cuCreal##f(C a) { return a.x; } \
  __GPUNB T cuCimag##f(C a) { return a.y; } \
  __GPUNB T cuCabs##f(C a) { return hypot(a.x, a.y); } \
  __GPUNB C cuConj##f(C a) { return {a.x, -a.y}; } \
  __GPUNB C cuCadd##f(C a, C b) { return {a.x + b.x, a.y + b.y}; } \
  __GPUNB C cuCsub##f(C a, C b) { return {a.x - b.x, a.y - b.y}; } \
  __GPUNB C cuCmul##f(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
  __GPUNB C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  __GPUNB C cuCdiv##f(C a, C b) { \
    T size = cuCabs##f(b); \
    return cuCmul##f({a.x / size, a.y / size}, {b.x / size, -b.y / size}); \
  }
__GPUNB_COMPLEX(cuFloatComplex, float, f)
__GPUNB_COMPLEX(cuDoubleComplex, double, )
__GPUNB cuComplex make_cuComplex(float re, float im) { return {re, im}; }
__GPUNB cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return {a.x, a.y}; }
__GPUNB cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return {(float)a.x, (float)a.y}; }
