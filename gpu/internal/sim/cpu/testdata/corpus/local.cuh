#pragma once
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)
static __device__ __forceinline__ float twice(float x) { return 2 * x; }
