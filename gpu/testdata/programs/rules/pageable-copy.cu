// The chunks come from malloc's memory, so the host waits for each copy.
#include <cstdio>
#include <cstdlib>
#include <cstring>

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
  float *host = (float *)malloc(n * sizeof(float)), *dev;
  memset(host, 1, n * sizeof(float));
  cudaMalloc(&dev, n * sizeof(float));
  for (int c = 0; c < chunks; c++) host[c * each] = c;
  cudaStream_t streams[8];
  for (auto &s : streams) cudaStreamCreate(&s);

  for (int c = 0; c < chunks; c++) {
    cudaMemcpyAsync(dev + c * each, host + c * each, bytes, cudaMemcpyHostToDevice, streams[c]); // FINDING
    work<<<1056, 256, 0, streams[c]>>>(dev + c * each);
  }
  cudaDeviceSynchronize();
  cudaMemcpy(host, dev + (chunks - 1) * each, sizeof(float), cudaMemcpyDeviceToHost);
  printf("%g\n", host[0]);
}
