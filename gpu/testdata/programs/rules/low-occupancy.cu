// Four blocks do all the arithmetic, while the other multiprocessors have nothing to do.
#include <cstdio>

__global__ void iterate(float *x, int n, int rounds) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float v = x[i];
    for (int r = 0; r < rounds; r++) v = v * 0.999f + 0.5f;
    x[i] = v;
  }
}

int main() {
  const int n = 1 << 18;
  float *dev;
  cudaMalloc(&dev, n * sizeof(float));
  cudaMemset(dev, 0, n * sizeof(float));
  iterate<<<4, 256>>>(dev, n, 512); // FINDING
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
