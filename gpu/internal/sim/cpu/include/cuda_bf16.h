#pragma once

#include "cuda_fp16.h"

#define __GPUNB_H __nv_bfloat16
#define __GPUNB_H2 __nv_bfloat162
#define __GPUNB_RAW __nv_bfloat16_raw
#define __GPUNB_RAW2 __nv_bfloat162_raw
#define __GPUNB_FRACTION 7
#define __GPUNB_NAME(before, after) before##bfloat16##after
#include "gpunb/float16.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
__GPUNB __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
