// Sums, for blocks of 256 threads.

// block_sum gives thread 0 the sum of x[from] up to x[to].
__device__ float block_sum(const float *x, size_t from, size_t to) {
  __shared__ float partial[256];
  float v = 0;
  for (size_t i = from + threadIdx.x; i < to; i += 256) v += x[i];
  partial[threadIdx.x] = v;
  for (int half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] = v += partial[threadIdx.x + half];
  }
  return v;
}

__global__ void __launch_bounds__(256) sum(float *total, const float *x, size_t n, size_t each) {
  float v = block_sum(x, blockIdx.x * each, min(n, (blockIdx.x + 1) * each));
  if (threadIdx.x == 0) atomicAdd(total, v);
}

__global__ void __launch_bounds__(256) segmented_sum(float *sums, const float *x, size_t each) {
  float v = block_sum(x, blockIdx.x * each, (blockIdx.x + 1) * each);
  if (threadIdx.x == 0) sums[blockIdx.x] = v;
}
