#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math.h>

// run functions 1 32 f32 F1024
__global__ void functions(const float *in, float *out) {
  float x = in[threadIdx.x], p = fabsf(x) + 0.1f, s, c;
  sincosf(x, &s, &c);
  int e;
  float all[32] = {sinf(x), cos(x), tanf(x), asinf(x), atan2f(x, p), expf(x), exp2f(x), logf(p), log2(p), log1pf(p), sqrtf(p), rsqrtf(p), cbrtf(x),
                   powf(p, x), tanhf(x), erff(x), erfinvf(x), normcdff(x), normcdfinvf(p / 2), sinpif(5 * x), cospif(5 * x), s * c, floorf(9 * x),
                   roundf(9 * x), fmodf(9 * x, p), __saturatef(2 * x), __fdividef(x, p), __logf(p) + __sinf(x), frexpf(x, &e), tgammaf(p),
                   norm3df(x, p, 1), (float)pow(x, 2)};
  for (int i = 0; i < 32; i++) out[32 * threadIdx.x + i] = all[i];
}

// run options 2 64 d128 d128 D128
__global__ void options(const double *spot, const double *strike, double *call) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double S = 30 + 10 * spot[i], X = 30 + 10 * strike[i], T = 2, r = 0.02, v = 0.3;
  double d1 = (log(S / X) + (r + v * v / 2) * T) / (v * sqrt(T)), d2 = d1 - v * sqrt(T);
  call[i] = S * normcdf(d1) - X * exp(-r * T) * erfc(-d2 / sqrt(2.0)) / 2;
}

// run bits 1 32 u33 U768
__global__ void bits(const unsigned *in, unsigned *out) {
  unsigned a = in[threadIdx.x] >> threadIdx.x, b = in[threadIdx.x + 1];
  unsigned long long w = (unsigned long long)a << 32 | b;
  unsigned all[] = {(unsigned)__popc(a), (unsigned)__clz(a), (unsigned)__ffs(a), __brev(a), (unsigned)__clzll(w), (unsigned)__brevll(w),
                    __byte_perm(a, b, b & 0x7777), __funnelshift_l(a, b, b), __funnelshift_rc(a, b, b & 63), (unsigned)__mul24(a, b), __umul24(a, b),
                    (unsigned)__mulhi(a, b), __umulhi(a, b), (unsigned)__umul64hi(w, w), __sad(a, b, 1), __usad(a, b, 1), __uhadd(a, b),
                    (unsigned)__dp4a((int)a, (int)b, 5), __vaddus4(a, b), __vsadu4(a, b), __vavgu4(a, b), __fns(b, 3, 2), min(a, b), (unsigned)abs((int)b)};
  memcpy(out + 24 * threadIdx.x, all, sizeof all);
}

// run packed 1 32 u33 U384
__global__ void packed(const unsigned *in, unsigned *out) {
  unsigned a = in[threadIdx.x], b = in[threadIdx.x + 1];
  unsigned all[] = {__vadd2(a, b), __vsub4(a, b), __vaddss2(a, b), __vsubss4(a, b), __vsubus2(a, b), __vmins4(a, b), __vmaxu2(a, b),
                    __vabsdiffs4(a, b), __vcmpgts2(a, b), __vcmpltu4(a, b), __vcmpne4(a, a ^ (b & 0xff00)), __vavgu2(a, b)};
  memcpy(out + 12 * threadIdx.x, all, sizeof all);
}

// run rounding 1 32 f33 i32 I512
__global__ void rounding(const float *in, const int *whole, int *out) {
  float a = in[threadIdx.x] * 100, b = in[threadIdx.x + 1];
  int all[16] = {__float2int_rn(a), __float2int_rd(a), __float2int_ru(a), __float2int_rz(a * 1e8f), (int)__float2uint_rn(a)};
  float exact[] = {__fadd_rd(a, b), __fadd_ru(a, b), __fmul_rz(a, b), __fmul_ru(a, b), __fdiv_rd(a, b), __fsqrt_ru(fabsf(a)), __fmaf_rn(a, b, b),
                   __fmaf_rz(a, b, a), __int2float_rz(whole[threadIdx.x]), __double2float_ru((double)a / b), __frcp_rn(a)};
  for (int i = 0; i < 16; i++) out[16 * threadIdx.x + i] = i < 5 ? all[i] : __float_as_int(exact[i - 5]);
}

// run halves 1 64 f65 U768
__global__ void halves(const float *in, unsigned *out) {
  float x = in[threadIdx.x];
  half a = __float2half(x * 100), b = in[threadIdx.x + 1];
  half2 pair = __hfma2(__halves2half2(a, b), __floats2half2_rn(x, 3), __float2half2_rn(0.5f));
  __half all[] = {a, __hadd(a, b), a / b, __hfma(a, b, b), __hmax(a, -b), pair.x, __high2half(pair), __float2half(x * 1e-6f), __float2half(x * 1e5f),
                  __float2half_rz(x), __shfl_xor_sync(~0u, a, 1), a > b ? __int2half_rn(__half2int_rd(a)) : __habs(a)};
  for (int i = 0; i < 12; i++) out[12 * threadIdx.x + i] = __half_as_ushort(all[i]);
}

// run halfSum 1 64 i64%8 F1
__global__ void halfSum(const int *in, float *out) {
  __shared__ __half values[64], sum;
  values[threadIdx.x] = __int2half_rn(in[threadIdx.x]);
  if (!threadIdx.x) sum = 0.0f;
  __syncthreads();
  atomicAdd(&sum, values[63 - threadIdx.x]);
  __syncthreads();
  if (!threadIdx.x) *out = __half2float(sum);
}

// run brainFloats 1 64 f65 U192
__global__ void brainFloats(const float *in, unsigned *out) {
  __nv_bfloat16 a = __float2bfloat16(in[threadIdx.x] * 1e20f), b = __float2bfloat16(in[threadIdx.x + 1]);
  out += 3 * threadIdx.x;
  out[0] = __bfloat16_as_ushort(a), out[1] = __bfloat16_as_ushort(__hmul(a, b)), out[2] = __float_as_uint(__bfloat162float(b));
}

// run mandelbrot 2x2 16x8 I512 50
__global__ void mandelbrot(int *out, int most) {
  int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 8 + threadIdx.y, n = 0;
  long long cx = (px - 22) << 20, cy = (py - 8) << 21, x = 0, y = 0;
  for (; n < most && x * x + y * y < 4ll << 48; n++) {
    long long next = ((x * x - y * y) >> 24) + cx;
    y = (x * y >> 23) + cy, x = next;
  }
  out[py * 32 + px] = n;
}

// run monteCarlo 4 64 L1 100
__global__ void monteCarlo(unsigned long long *hits, int tries) {
  unsigned long long state = 0x9E3779B97F4A7C15ull * (blockIdx.x * blockDim.x + threadIdx.x + 1), inside = 0;
  auto next = [&]() -> unsigned long long {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state >> 44;
  };
  while (tries-- > 0) {
    unsigned long long x = next(), y = next();
    inside += x * x + y * y < 1ull << 40;
  }
  atomicAdd(hits, inside);
}

// run fft 1 32+512 f128
__global__ void fft(float *data) {
  extern __shared__ float2 z[];
  for (int i = threadIdx.x; i < 64; i += 32) z[__brev(i) >> 26] = ((float2 *)data)[i];
  for (int span = 1; span < 64; span *= 2) {
    __syncthreads();
    int k = threadIdx.x % span, i = threadIdx.x / span * 2 * span + k;
    float s, c;
    sincospif(-(float)k / span, &s, &c);
    float2 a = z[i], b = z[i + span], w = {b.x * c - b.y * s, b.x * s + b.y * c};
    z[i] = make_float2(a.x + w.x, a.y + w.y), z[i + span] = make_float2(a.x - w.x, a.y - w.y);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 64; i += 32) ((float2 *)data)[i] = z[i];
}
