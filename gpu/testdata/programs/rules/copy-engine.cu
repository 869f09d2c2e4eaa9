// The kernel's small input is queued behind a large upload that nothing needs yet.
#include <cstdio>

// Stands for real work: it fills an H100, changes the start of x and takes as long as the upload.
__global__ void work(float *x) {
  long long start = clock64();
  if (threadIdx.x == 0) {
    x[blockIdx.x] += 1;
    while (clock64() - start < 3000000) {}
  }
  __syncthreads();
}

int main() {
  const int n = 1 << 24, small = n / 64;
  float *host, *dev;
  cudaMallocHost(&host, n * sizeof(float));
  cudaMalloc(&dev, n * sizeof(float));
  cudaStream_t streams[2];
  for (auto &s : streams) cudaStreamCreate(&s);

  cudaMemcpyAsync(dev + small, host + small, (n - small) * sizeof(float), cudaMemcpyHostToDevice, streams[0]);
  cudaMemcpyAsync(dev, host, small * sizeof(float), cudaMemcpyHostToDevice, streams[1]); // FINDING
  work<<<1056, 256, 0, streams[1]>>>(dev);
  cudaDeviceSynchronize();
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
