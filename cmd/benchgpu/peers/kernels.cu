// The kernels that every contestant runs.
__global__ void touch(float *a, float *b, float v, int n) {
  if (n < 0) a[0] = b[0] + v;
}

__global__ void work(float *a, int n, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = a[i];
  for (int r = 0; r < rounds; r++) x = x * 0.999f + 0.5f;
  a[i] = x;
}
