// Kernels that take a given time, whatever the card's clock rate.

#ifdef __GPUNB_SIMULATOR__
// The simulator can run the spin below too, but only to within a thousandth.
__device__ unsigned long long now() { return 0; }
__device__ void wait_until(unsigned long long nanos) { __gpunb_sleep(nanos); }
#else
__device__ unsigned long long now() {
  unsigned long long nanos;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanos));
  return nanos;
}
__device__ void wait_until(unsigned long long nanos) {
  while (now() < nanos) {}
}
#endif

__global__ void empty() {}

__global__ void busy(unsigned long long nanos) { wait_until(now() + nanos); }

// Each block scales its own part of x, then keeps its place on the multiprocessor until the time is up.
__global__ void __launch_bounds__(256) busy_scale(float *x, size_t n, size_t each, float by, unsigned long long nanos) {
  unsigned long long start = now();
  size_t end = min(n, (blockIdx.x + 1) * each);
  for (size_t i = blockIdx.x * each + threadIdx.x; i < end; i += blockDim.x) x[i] *= by;
  if (threadIdx.x == 0) wait_until(start + nanos);
#ifdef __GPUNB_SIMULATOR__
  if (blockIdx.x * each + threadIdx.x >= n) __gpunb_skip_later_threads();
#else
  __syncthreads();
#endif
}
