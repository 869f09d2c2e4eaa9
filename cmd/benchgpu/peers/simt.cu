// The kernels of simt.txt in CUDA C. Matrices are n by n.
__global__ void saxpyC(float *y, const float *x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

__global__ void naiveC(float *c, const float *a, const float *b, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || col >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

__global__ void tiledC(float *c, const float *a, const float *b, int n) {
  __shared__ float as[16][16], bs[16][16];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * blockDim.x + x, row = blockIdx.y * blockDim.y + y;
  float sum = 0;
  for (int from = 0; from < n; from += 16) {
    as[y][x] = a[row * n + from + x];
    bs[y][x] = b[(from + y) * n + col];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

__global__ void stencilC(float *out, const float *in, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < 1 || col < 1 || row >= n - 1 || col >= n - 1) return;
  int i = row * n + col;
  out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void transposeC(float *out, const float *in, int n) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int j = 0; j < 32; j += 8) tile[y + j][x] = in[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8) out[(left + y + j) * n + top + x] = tile[x][y + j];
}

__global__ void reductionC(float *total, const float *x, int n) {
  __shared__ float warps[8];
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int w = 1; w < 8; w++) sum += warps[w];
    atomicAdd(total, sum);
  }
}

__global__ void histogramC(unsigned *bins, const float *x, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[(int)((x[i] + 0.5f) * 256)], 1u);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void nbodyC(float *pull, const float4 *bodies, int n) {
  __shared__ float4 tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int from = 0; from < n; from += 256) {
    tile[threadIdx.x] = bodies[from + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 256; j++) {
      float4 b = tile[j];
      float dx = b.x - me.x, dy = b.y - me.y, dz = b.z - me.z;
      float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float f = b.w * r * r * r;
      ax += f * dx, ay += f * dy, az += f * dz;
    }
    __syncthreads();
  }
  pull[3 * i] = ax, pull[3 * i + 1] = ay, pull[3 * i + 2] = az;
}

// The rest is not timed. noise makes the inputs: floats from -0.5 up to 0.5, as in numba_peer.py.
__global__ void noise(void *floats, int n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, h = i * 0x9e3779b1u;
  h = (h ^ h >> 15) * 0x85ebca77u;
  if (i < n) ((float *)floats)[i] = (h >> 8) / 16777216.0f - 0.5f;
}

// The weights have a mean of 0, so that a few wrong or misplaced elements change the sum by much of its size.
__global__ void checksum(double *total, const void *out, bool counts, const float *weights, int n) {
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += (double)weights[n - 1 - i] * (counts ? ((const unsigned *)out)[i] : ((const float *)out)[i]);
  atomicAdd(total, sum);
}
