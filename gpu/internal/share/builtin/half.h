// What <cuda_fp16.h> and <cuda_bf16.h> add. It is laid out as device.h is.

// A 16-bit float, with about 3 digits and a greatest value of 65504. It needs #include <cuda_fp16.h>.
struct __half {}; typedef __half half;

// Two 16-bit floats, which one instruction works on together. It needs #include <cuda_fp16.h>.
struct __half2 { __half x, y; }; typedef __half2 half2;

// A 16-bit float with the range of a float, and about 2 digits. It needs #include <cuda_bf16.h>.
struct __nv_bfloat16 {}; typedef __nv_bfloat16 nv_bfloat16;

// Two of __nv_bfloat16, which one instruction works on together. It needs #include <cuda_bf16.h>.
struct __nv_bfloat162 { __nv_bfloat16 x, y; }; typedef __nv_bfloat162 nv_bfloat162;

// Rounds to the nearest 16-bit float.
__half __float2half(float x);
__half __float2half_rn(float x);
__nv_bfloat16 __float2bfloat16(float x);

// Widens to a float, exactly.
float __half2float(__half x);
float __bfloat162float(__nv_bfloat16 x);
float2 __half22float2(__half2 x);

// Makes a pair. The first argument becomes x, the low half.
__half2 __floats2half2_rn(float x, float y);
__half2 __halves2half2(__half x, __half y);
__half2 make_half2(__half x, __half y);

// Returns a pair's x (low) or y (high) as a float.
float __low2float(__half2 pair);
float __high2float(__half2 pair);

// Adds, subtracts, multiplies or divides 16-bit floats.
T __hadd(T x, T y); T __hsub(T x, T y); T __hmul(T x, T y); T __hdiv(T x, T y);

// Adds, subtracts or multiplies both halves of two pairs at once.
T __hadd2(T x, T y); T __hsub2(T x, T y); T __hmul2(T x, T y);

// Returns x*y + z, rounded once, for 16-bit floats or for pairs.
T __hfma(T x, T y, T z); T __hfma2(T x, T y, T z);

// Returns the lesser or the greater of two 16-bit floats.
T __hmin(T x, T y); T __hmax(T x, T y);

// The square root, the exponential or the natural logarithm of a 16-bit float.
T hsqrt(T x); T hexp(T x); T hlog(T x);
