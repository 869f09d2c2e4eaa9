#include <cuda_runtime.h>
#include <stdio.h>
#include <cstdint>
#include <cfloat>
#include "local.cuh"

// run saxpy 4 256 1000 2.5 f1000 f1000
extern "C" __global__ void saxpy(int n, float a, const float *__restrict__ x, float *__restrict__ y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] = a * x[i] + y[i];
}

// run vec4 2 64 f512 F512
__global__ void vec4(const float *in, float *out) {
  int i = GLOBAL_ID;
  float4 v = reinterpret_cast<const float4 *>(in)[i];
  reinterpret_cast<float4 *>(out)[i] = make_float4(v.w, twice(v.z), v.y + v.x, __ldg(in + i));
}

// run grey 3x2 16x16 b3600 B1200 40 30
__global__ void grey(const unsigned char *rgb, uint8_t *out, int w, int h) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= w || row >= h) return;
  uchar3 p = ((const uchar3 *)rgb)[row * w + col];
  out[row * w + col] = (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
}

// run blur 3x2 16x16 b1200 B1200 40 30
__global__ void blur(const uint8_t *in, uint8_t *out, int w, int h) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < w && row < h) {
    int sum = 0, count = 0;
    for (int dy = -2; dy <= 2; ++dy)
      for (int dx = -2; dx <= 2; ++dx)
        if (row + dy >= 0 && row + dy < h && col + dx >= 0 && col + dx < w) sum += in[(row + dy) * w + col + dx], count++;
        else continue;
    out[row * w + col] = sum / count;
  }
}

// run laplace3d 2x3x3 8x4x4 f1000 F1000 10
__global__ void laplace3d(const float *u, float *v, unsigned n) {
  dim3 at(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z);
  if (min(at.x, min(at.y, at.z)) < 1 || max(at.x, max(at.y, at.z)) >= n - 1) return;
  size_t i = (at.z * n + at.y) * n + at.x;
  v[i] = u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n] - 6 * u[i];
}

#define RADIUS 3
__constant__ float weights[2 * RADIUS + 1] = {1, 2, 3, 4, 3, 2, 1};

// run convolve 4 128 f512 F512 512
__global__ void convolve(const float *in, float *out, int n) {
  __shared__ float tile[128 + 2 * RADIUS];
  int g = GLOBAL_ID, l = threadIdx.x + RADIUS;
  tile[l] = in[g];
  if (threadIdx.x < RADIUS) {
    tile[l - RADIUS] = g >= RADIUS ? in[g - RADIUS] : 0;
    tile[l + blockDim.x] = g + blockDim.x < n ? in[g + blockDim.x] : 0;
  }
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int k = -RADIUS; k <= RADIUS; k++) sum += weights[k + RADIUS] * tile[l + k];
  out[g] = sum;
}

// run transpose 2x1 32x8 f2048 F2048 64 32
__global__ void transpose(const float *in, float *out, int w, int h) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * w + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[(y + j) * h + x] = tile[threadIdx.x][threadIdx.y + j];
}

struct Matrix {
  int width;
  float *elements;
};
__device__ Matrix sub(Matrix m, int row, int col) { return Matrix{m.width, m.elements + 16 * (m.width * row + col)}; }

// run matmul 2x2 16x16 f1024 f1024 F1024 32
__global__ void matmul(float *a, float *b, float *c, int n) {
  int row = threadIdx.y, col = threadIdx.x;
  float value = 0;
  for (int m = 0; m < n / 16; ++m) {
    __shared__ float As[16][16];
    __shared__ float Bs[16][16];
    As[row][col] = sub({n, a}, blockIdx.y, m).elements[row * n + col];
    Bs[row][col] = sub({n, b}, m, blockIdx.x).elements[row * n + col];
    __syncthreads();
    for (int e = 0; e < 16; ++e) value += As[row][e] * Bs[e][col];
    __syncthreads();
  }
  sub({n, c}, blockIdx.y, blockIdx.x).elements[row * n + col] = value;
}

// run gemm<32,8,4> 1 64 f512 f512 F1024 16
template <const int BM, const int BK, const int TM>
__global__ void __launch_bounds__((BM * BM) / (TM * TM), 1) gemm(const float *A, const float *B, float *C, int K) {
  __shared__ __align__(16) float As[BM * BK], Bs[BK * BM];
  const int r = threadIdx.x / (BM / TM), c = threadIdx.x % (BM / TM);
  float acc[TM][TM] = {0.0f}, a[TM], b[TM];
  for (int k0 = 0; k0 < K; k0 += BK) {
    reinterpret_cast<float4 *>(As)[threadIdx.x] = *reinterpret_cast<const float4 *>(&A[threadIdx.x / 2 * K + k0 + threadIdx.x % 2 * 4]);
    reinterpret_cast<float4 *>(Bs)[threadIdx.x] = reinterpret_cast<const float4 *>(B + k0 * BM)[threadIdx.x];
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < BK; ++k) {
      for (int i = 0; i < TM; ++i) a[i] = As[(r * TM + i) * BK + k], b[i] = Bs[k * BM + c * TM + i];
      for (int i = 0; i < TM; ++i)
        for (int j = 0; j < TM; ++j) acc[i][j] += a[i] * b[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < TM * TM; ++i) C[(r * TM + i / TM) * BM + c * TM + i % TM] = acc[i / TM][i % TM];
}
template __global__ void gemm<32, 8, 4>(const float *, const float *, float *, int);

// run spmv 2 64 i129%8 i1200%300 f1200 f300 F128
__global__ void spmv(const int *jitter, const int *column, const float *value, const float *x, float *y) {
  int row = GLOBAL_ID;
  float dot = 0;
  for (int k = 8 * row + jitter[row]; k < 8 * row + 8 + jitter[row + 1]; k++) dot += value[k] * x[column[k]];
  y[row] = dot;
}

// run floyd 1 16x16 i256%50
__global__ void floyd(int *d) {
  __shared__ int s[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  s[y][x] = d[y * 16 + x] + 1;
  for (int k = 0; k < 16; k++) {
    __syncthreads();
    s[y][x] = min(s[y][x], s[y][k] + s[k][x]);
  }
  d[y * 16 + x] = s[y][x];
}

// run life 1 16x16 b256%2 5
__global__ void life(unsigned char *cells, int steps) {
  __shared__ bool board[2][16][16];
  int x = threadIdx.x, y = threadIdx.y, now = 0;
  board[0][y][x] = cells[y * 16 + x];
  while (steps--) {
    __syncthreads();
    int n = 0;
    for (int k = 0; k < 9; k++) n += k != 4 && board[now][(y + k / 3 + 15) & 15][(x + k % 3 + 15) & 15];
    board[!now][y][x] = n == 3 || (n == 2 && board[now][y][x]);
    now ^= 1;
  }
  cells[y * 16 + x] = board[now][y][x];
}

// run argmax 1 100 f1000 I100 10
__global__ void argmax(const float *x, int *where, int n) {
  float best = -FLT_MAX;
  for (int i = 0; i < n; i++)
    if (float v = x[threadIdx.x * n + i]; v > best) best = v, where[threadIdx.x] = i;
}
