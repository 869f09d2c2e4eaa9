// One thread for each element.

__device__ size_t element() { return (size_t)blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void scale(float *x, size_t n, float by) {
  size_t i = element();
  if (i < n) x[i] *= by;
}

__global__ void saxpy(float *y, const float *x, size_t n, float a) {
  size_t i = element();
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void add(float *sum, const float *a, const float *b, size_t n) {
  size_t i = element();
  if (i < n) sum[i] = a[i] + b[i];
}

// The factors are arguments, so that the compiler cannot shorten the loop.
__global__ void iterate(float *x, size_t n, float a, float b, int times) {
  size_t i = element();
  if (i >= n) return;
  float v = x[i];
  for (int k = 0; k < times; k++) v = a * v + b;
  x[i] = v;
}
