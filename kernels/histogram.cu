// A block of 256 threads counts its part of the data in shared memory, and adds that to bins once.
__global__ void __launch_bounds__(256) histogram(unsigned *bins, const unsigned char *data, size_t n, size_t each) {
  __shared__ unsigned counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  size_t end = min(n, (blockIdx.x + 1) * each);
  for (size_t i = blockIdx.x * each + threadIdx.x; i < end; i += 256) atomicAdd(&counts[data[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}
