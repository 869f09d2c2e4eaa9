#pragma once

#include "cuda_fp16.h"

#define __GPUNB_H __nv_bfloat16
#define __GPUNB_H2 __nv_bfloat162
#define __GPUNB_RAW __nv_bfloat16_raw
#define __GPUNB_FRACTION 7
#define __GPUNB_NAME(before, after) before##bfloat16##after
#include "gpunb/float16.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
__GPUNB __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }
