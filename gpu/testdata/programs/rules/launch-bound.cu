// A thousand kernels each take less time to run than to launch.
#include <cstdio>

__global__ void step(float *x) { x[threadIdx.x] += 1; }

int main() {
  const int n = 256;
  float *host, *dev;
  cudaMallocHost(&host, n * sizeof(float));
  cudaMalloc(&dev, n * sizeof(float));
  cudaStream_t stream;
  cudaStreamCreate(&stream);

  cudaMemsetAsync(dev, 0, n * sizeof(float), stream);
  for (int turn = 0; turn < 1000; turn++) {
    step<<<1, n, 0, stream>>>(dev); // FINDING
  }
  cudaMemcpyAsync(host, dev, n * sizeof(float), cudaMemcpyDeviceToHost, stream);
  cudaDeviceSynchronize();
  printf("%g\n", host[0]);
}
