#pragma once

#define __GPUNB_H __half
#define __GPUNB_H2 __half2
#define __GPUNB_RAW __half_raw
#define __GPUNB_RAW2 __half2_raw
#define __GPUNB_FRACTION 10
#define __GPUNB_NAME(before, after) before##half##after
#include "gpunb/float16.h"

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
__GPUNB __half2 __half2half2(__half a) { return {a, a}; }

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
