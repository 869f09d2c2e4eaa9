// A table goes up one row of 4 KiB at a time.
#include <cstdio>

int main() {
  const int rows = 1000, width = 1024, n = rows * width;
  float *host, *dev;
  cudaMallocHost(&host, n * sizeof(float));
  cudaMalloc(&dev, n * sizeof(float));
  for (int i = 0; i < n; i++) host[i] = i;
  cudaStream_t stream;
  cudaStreamCreate(&stream);

  for (int r = 0; r < rows; r++) {
    cudaMemcpyAsync(dev + r * width, host + r * width, width * sizeof(float), cudaMemcpyHostToDevice, stream); // FINDING
  }
  cudaDeviceSynchronize();
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
