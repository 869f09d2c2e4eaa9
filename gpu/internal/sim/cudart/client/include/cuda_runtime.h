// The CUDA runtime on the simulator. It comes before every .cu file, and C and C++ files may include it.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define CUDARTAPI
#define CUDART_CB

#ifndef __CUDACC__
#include <stddef.h>
#define CUDART_VERSION 12090
#define __GPUNB_SIMULATOR__ 1
#define __GPUNB inline __attribute__((always_inline))
#define __global__
#define __device__
#define __host__
#define __constant__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))
#ifdef __cplusplus
#include "gpunb/vector.h"
#else
typedef struct dim3 { unsigned x, y, z; } dim3;
#endif
#endif

#include "gpunb/types.h"
#include "gpunb/functions.h"
#ifdef __cplusplus
#include "gpunb/overloads.h"
#endif
#endif
