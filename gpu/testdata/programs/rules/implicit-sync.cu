// Each chunk has a buffer of its own, and freeing it waits for the whole device.
#include <cstdio>

// Stands for real work: it fills an H100, changes the start of x and takes a quarter of a millisecond.
__global__ void work(float *x) {
  long long start = clock64();
  if (threadIdx.x == 0) {
    x[blockIdx.x] += 1;
    while (clock64() - start < 500000) {}
  }
  __syncthreads();
}

int main() {
  const int n = 1 << 24, chunks = 8, each = n / chunks;
  const size_t bytes = each * sizeof(float);
  float *host;
  cudaMallocHost(&host, n * sizeof(float));
  for (int c = 0; c < chunks; c++) host[c * each] = c;
  cudaStream_t streams[8];
  for (auto &s : streams) cudaStreamCreate(&s);

  for (int c = 0; c < chunks; c++) {
    float *dev;
    cudaMalloc(&dev, bytes);
    cudaMemcpyAsync(dev, host + c * each, bytes, cudaMemcpyHostToDevice, streams[c]);
    work<<<1056, 256, 0, streams[c]>>>(dev);
    cudaMemcpyAsync(host + c * each, dev, bytes, cudaMemcpyDeviceToHost, streams[c]);
    cudaFree(dev); // FINDING
  }
  cudaDeviceSynchronize();
  printf("%g\n", host[(chunks - 1) * each]);
}
