// Digests of intrinsics' results on random bits.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>
#include "show.h"

__device__ unsigned long long mix(unsigned long long x) { return x *= 0x9E3779B97F4A7C15, x ^= x >> 29, x *= 0xBF58476D1CE4E5B9, x ^ x >> 32; }
// One word in two has only the bytes at which saturation and signs matter.
__device__ unsigned word(unsigned n) { return n & 4 ? (unsigned)mix(n) : __byte_perm(0xff807f00, 0x01fe817e, mix(n) & 0x7777); }
__device__ double real(unsigned n) { return (long long)mix(n) * 0x1p-60; }
__device__ unsigned bits(__half2 h) { return __half2_raw(h).x | __half2_raw(h).y << 16; }

#define DIGEST(...) { \
    unsigned long long sum = 0; \
    for (unsigned i = 0; i < 3 * 200; i += 3) { \
      unsigned a = word(i), b = word(i + 1), c = word(i + 2); \
      sum = mix(sum + (unsigned long long)(__VA_ARGS__)); \
      (void)a, (void)b, (void)c; \
    } \
    printf("%016llx %s\n", sum, #__VA_ARGS__); \
  }
#define BOTH(name, ...) name##2(__VA_ARGS__) + 3ull * name##4(__VA_ARGS__)
#define HALVES(w) __half2(__half2_raw{(unsigned short)w, (unsigned short)(w >> 16)})
#define FUSED(mode) __double_as_longlong(__fma_##mode(real(i), real(i + 1), real(i + 2)))

__global__ void integers() {
  DIGEST(BOTH(__vabs, a) + 5 * BOTH(__vabsss, b) + 7 * BOTH(__vneg, c) + 11 * BOTH(__vnegss, a))
  DIGEST(BOTH(__vavgs, a, b) + 5 * BOTH(__vavgu, a, c) + 7 * BOTH(__vhaddu, b, c))
  DIGEST(BOTH(__vsads, a, b) + 5 * BOTH(__vsadu, a, c))
  DIGEST(BOTH(__vcmpges, a, b) + 5 * BOTH(__vcmpleu, a, c) + 7 * BOTH(__vsetlts, b, c) + 11 * BOTH(__vsetgeu, a, b) + 13 * BOTH(__vsetne, a, c))
  DIGEST(__dp2a_lo((int)a, (int)b, (int)c) + 3ull * __dp2a_hi((int)a, (int)b, (int)c) + 5ull * __dp2a_lo(a, b, c) + 7ull * __dp2a_hi(a, b, c))
  DIGEST(__vimax3_s32(a, b, c) + 3ull * __vimin3_u32(a, b, c) + 5ull * __vimin_s32_relu(a, b) + 7ull * __vimax3_s32_relu(a, b, c))
  bool first;
  DIGEST(__viaddmax_s32((int)a / 2, (int)b / 2, c) + 3ull * __viaddmin_s32_relu((int)a / 2, (int)b / 2, c) + 5ull * __viaddmin_u32(a / 2, b / 2, c))
  DIGEST((c = __vibmin_s32(a % 4, b % 4, &first), c + 10 * first))
}

__global__ void reals() {
  DIGEST(FUSED(rn) ^ 3ull * FUSED(rz) ^ 5ull * FUSED(ru) ^ 7ull * FUSED(rd))
  DIGEST(__hltu2_mask(HALVES(a), HALVES(b)) + 3ull * __hge2_mask(HALVES(a), HALVES(c)) + 5ull * __hbneu2(HALVES(b), HALVES(c)))
  DIGEST(bits(__hequ2(HALVES(a), HALVES(b))) + 3ull * bits(__hisnan2(HALVES(c))))
  DIGEST(bits(__hcmadd(HALVES(a), HALVES(b), HALVES(c))))
  DIGEST(__half2char_rz(HALVES(a).x) + 1000 * __half2uchar_rz(HALVES(b).y) + 1000000 * __bfloat162char_rz(__ushort_as_bfloat16(c)))
  printf("%.4f %.4f %.12f %.10e %g\n", cyl_bessel_i0f(1.5f), cyl_bessel_i1f(-2), cyl_bessel_i0(0.1), cyl_bessel_i1(50.0), scalbln(3.0, 4l));
  printf("%.15f %.15f %.7f %.7f %g\n", CUDART_LNPI, CUDART_SQRT_2PI, CUDART_2_OVER_PI_F, CUDART_LGE_F, __bfloat162float(CUDART_MAX_NORMAL_BF16));
}

int main() {
  integers<<<1, 1>>>();
  reals<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
  VALUE(alignof(double4_32a)), VALUE(alignof(long4_16a)), VALUE(make_ulonglong4_16a(1, 2, 3, 4).w);
}
