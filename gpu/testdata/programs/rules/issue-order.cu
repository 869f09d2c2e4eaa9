// Sixteen chunks go stage by stage over four streams, so each kernel stands behind later chunks' uploads.
#include <cstdio>

// Stands for real work: it fills an H100, changes the start of x and takes an eighth of a millisecond.
__global__ void work(float *x) {
  long long start = clock64();
  if (threadIdx.x == 0) {
    x[blockIdx.x] += 1;
    while (clock64() - start < 250000) {}
  }
  __syncthreads();
}

int main() {
  const int n = 1 << 24, chunks = 16, each = n / chunks;
  const size_t bytes = each * sizeof(float);
  float *host, *dev;
  cudaMallocHost(&host, n * sizeof(float));
  cudaMalloc(&dev, n * sizeof(float));
  for (int c = 0; c < chunks; c++) host[c * each] = c;
  cudaStream_t streams[4];
  for (auto &s : streams) cudaStreamCreate(&s);

  for (int c = 0; c < chunks; c++) {
    cudaMemcpyAsync(dev + c * each, host + c * each, bytes, cudaMemcpyHostToDevice, streams[c % 4]);
  }
  for (int c = 0; c < chunks; c++) {
    work<<<1056, 256, 0, streams[c % 4]>>>(dev + c * each); // FINDING
  }
  for (int c = 0; c < chunks; c++) {
    cudaMemcpyAsync(host + c * each, dev + c * each, bytes, cudaMemcpyDeviceToHost, streams[c % 4]);
  }
  cudaDeviceSynchronize();
  printf("%g\n", host[(chunks - 1) * each]);
}
