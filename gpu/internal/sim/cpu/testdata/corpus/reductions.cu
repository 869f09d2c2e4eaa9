// run interleaved 4 256+1024 i1024%100 I4
__global__ void interleaved(int *in, int *out) {
  extern __shared__ int sdata[];
  unsigned t = threadIdx.x;
  sdata[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0) sdata[t] += sdata[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = sdata[0];
}

template <class T> struct SharedMemory {
  __device__ operator T *() {
    extern __shared__ __align__(8) unsigned char raw[];
    return (T *)raw;
  }
};

template <class T> __device__ void lastWarp(volatile T *s, unsigned t) {
  s[t] += s[t + 32]; s[t] += s[t + 16]; s[t] += s[t + 8];
  s[t] += s[t + 4]; s[t] += s[t + 2]; s[t] += s[t + 1];
}

// run unrolled<int,128> 3 128+512 i2000%100 I3 2000
// run unrolled<double,256> 2 256+2048 d2000 D2 2000
template <class T, unsigned Size> __global__ void unrolled(const T *in, T *out, unsigned n) {
  T *s = SharedMemory<T>();
  unsigned t = threadIdx.x;
  s[t] = 0;
  for (unsigned i = blockIdx.x * Size + t; i < n; i += Size * gridDim.x) s[t] += in[i];
  __syncthreads();
  if (Size >= 256) { if (t < 128) s[t] += s[t + 128]; __syncthreads(); }
  if (Size >= 128) { if (t < 64) s[t] += s[t + 64]; __syncthreads(); }
  if (t < 32) lastWarp(s, t);
  if (t == 0) out[blockIdx.x] = s[0];
}
template __global__ void unrolled<int, 128>(const int *, int *, unsigned);
template __global__ void unrolled<double, 256>(const double *, double *, unsigned);

// run warpScan 1 64 i64%100
__global__ void warpScan(int *x) {
  volatile __shared__ int s[64];
  int t = threadIdx.x, lane = t & 31;
  s[t] = x[t];
  for (int d = 1; d < 32; d *= 2)
    if (lane >= d) s[t] = s[t - d] + s[t];
  x[t] = s[t];
}

// run longInStep 1 64 u64 200
__global__ void longInStep(unsigned *x, int rounds) {
  __shared__ volatile unsigned s[64];
  int t = threadIdx.x;
  s[t] = x[t];
  for (int r = 0; r < rounds; r++) {
    if (t % 32 < 16) s[t] += s[t + 16];
    s[t] = s[t ^ 17] * 3 + r;
  }
  x[t] = s[t];
}

// run syncedWarp 1 32 i32%100
__global__ void syncedWarp(int *x) {
  __shared__ int s[32];
  int t = threadIdx.x, v = s[t] = x[t];
  for (int d = 16; d; d >>= 1) {
    __syncwarp();
    v += s[t ^ d];
    __syncwarp();
    s[t] = v;
  }
  x[t] = v + t;
}

// run courseWarp 1 64 i64%100 I1
__global__ void courseWarp(const int *x, int *sum) {
  __shared__ int s[64];
  int t = threadIdx.x;
  s[t] = x[t];
  __syncthreads();
  for (int d = 32; d && t < 32; d >>= 1) {
    s[t] += s[t + d];
    __syncwarp();
  }
  if (t == 0) *sum = s[0];
}

__inline__ __device__ float warpSum(float v) {
  for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}

__inline__ __device__ float blockSum(float v) {
  static __shared__ float partial[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  v = warpSum(v);
  if (lane == 0) partial[warp] = v;
  __syncthreads();
  v = threadIdx.x < blockDim.x / warpSize ? partial[lane] : 0;
  return warp == 0 ? warpSum(v) : v;
}

// run dot 4 1024 f4096 f4096 F1
__global__ void dot(const float *a, const float *b, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = blockSum(a[i] * b[i]);
  if (threadIdx.x == 0) atomicAdd(out, v);
}

__device__ unsigned finishedBlocks = 0;

// run lastBlock 20 64 i1280%100 I21
__global__ void lastBlock(const int *in, volatile int *out) {
  __shared__ int sum;
  __shared__ bool last;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[blockIdx.x * 64 + threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) {
    out[blockIdx.x] = sum;
    __threadfence();
    last = atomicInc(&finishedBlocks, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (last && threadIdx.x < gridDim.x) atomicAdd((int *)&out[gridDim.x], out[threadIdx.x]);
}

// run koggeStone 2 128 f256
__global__ void koggeStone(float *x) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = x[blockIdx.x * 128 + t];
  for (int d = 1; d < 128; d *= 2) {
    __syncthreads();
    float v;
    if (t >= d) v = s[t] + s[t - d];
    __syncthreads();
    if (t >= d) s[t] = v;
  }
  x[blockIdx.x * 128 + t] = s[t];
}

extern __shared__ unsigned tree[];

// run blelloch 1 128+1024 u256%1000 256
__global__ void blelloch(unsigned *x, int n) {
  int t = threadIdx.x, step = 1;
  tree[2 * t] = x[2 * t], tree[2 * t + 1] = x[2 * t + 1];
  for (int d = n >> 1; d > 0; d >>= 1, step *= 2) {
    __syncthreads();
    if (t < d) tree[step * (2 * t + 2) - 1] += tree[step * (2 * t + 1) - 1];
  }
  if (t == 0) tree[n - 1] = 0;
  for (int d = 1; d < n; d *= 2) {
    step >>= 1;
    __syncthreads();
    if (t < d) {
      unsigned &a = tree[step * (2 * t + 1) - 1], &b = tree[step * (2 * t + 2) - 1], old = a;
      a = b;
      b += old;
    }
  }
  __syncthreads();
  x[2 * t] = tree[2 * t], x[2 * t + 1] = tree[2 * t + 1];
}

__device__ int tickets, carried[9], published[9];

// run chainedScan 8 32 i256%100
__global__ void chainedScan(int *x) {
  __shared__ int id, before;
  if (threadIdx.x == 0) id = atomicAdd(&tickets, 1);
  __syncthreads();
  int v = x[id * 32 + threadIdx.x];
  for (int d = 1; d < 32; d *= 2) {
    int up = __shfl_up_sync(~0u, v, d);
    if (threadIdx.x >= d) v += up;
  }
  if (threadIdx.x == 31) {
    while (id > 0 && atomicAdd(&published[id], 0) == 0) {}
    __threadfence();
    carried[id + 1] = (before = carried[id]) + v;
    __threadfence();
    atomicAdd(&published[id + 1], 1);
  }
  __syncthreads();
  x[id * 32 + threadIdx.x] = before + v;
}

// run bitonic 2 256 i512
__global__ void bitonic(int *x) {
  __shared__ int s[256];
  unsigned t = threadIdx.x;
  s[t] = x[blockIdx.x * 256 + t];
  __syncthreads();
  for (unsigned k = 2; k <= 256; k <<= 1)
    for (unsigned j = k >> 1; j > 0; j >>= 1) {
      unsigned other = t ^ j;
      if (other > t && (s[t] > s[other]) == !(t & k)) {
        int v = s[t];
        s[t] = s[other], s[other] = v;
      }
      __syncthreads();
    }
  x[blockIdx.x * 256 + t] = s[t];
}

// run oddEven 1 32 i64%1000
__global__ void oddEven(int *x) {
  __shared__ int swapped;
  bool again;
  do {
    swapped = 0;
    for (int phase = 0; phase < 2; phase++) {
      __syncthreads();
      int i = 2 * threadIdx.x + phase;
      if (i + 1 < 64 && x[i] > x[i + 1]) {
        int v = x[i];
        x[i] = x[i + 1], x[i + 1] = v, swapped = 1;
      }
    }
    __syncthreads();
    again = swapped;
  } while (__syncthreads_or(again));
}

// run softmax 4 32 f400 100
__global__ void softmax(float *x, int n) {
  x += blockIdx.x * n;
  float most = -1e30f, sum = 0;
  for (int i = threadIdx.x; i < n; i += 32) most = fmaxf(most, x[i]);
  for (int d = 16; d; d /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, d));
  for (int i = threadIdx.x; i < n; i += 32) sum += x[i] = __expf(x[i] - most);
  sum = __shfl_sync(~0u, warpSum(sum), 0);
  for (int i = threadIdx.x; i < n; i += 32) x[i] /= sum;
}

// run earlyExit 2 64 i100%100 I100 100
__global__ void earlyExit(const int *in, int *out, int n) {
  __shared__ int s[64];
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i >= n) return;
  s[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = s[threadIdx.x ^ 1];
}
