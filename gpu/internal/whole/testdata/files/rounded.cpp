#include <cuComplex.h>
#include <cuda_fp16.h>
#ifndef __CUDACC__
float rounded(float x) { return __half2float(__float2half(cuCabsf(make_cuComplex(0, x)))); }
#endif
