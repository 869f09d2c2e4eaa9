// The host waits for each chunk before it issues the next.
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
  float *host, *dev;
  cudaMallocHost(&host, n * sizeof(float));
  cudaMalloc(&dev, n * sizeof(float));
  for (int c = 0; c < chunks; c++) host[c * each] = c;
  cudaStream_t streams[8];
  for (auto &s : streams) cudaStreamCreate(&s);

  for (int c = 0; c < chunks; c++) {
    cudaMemcpyAsync(dev + c * each, host + c * each, bytes, cudaMemcpyHostToDevice, streams[c]);
    work<<<1056, 256, 0, streams[c]>>>(dev + c * each);
    cudaMemcpyAsync(host + c * each, dev + c * each, bytes, cudaMemcpyDeviceToHost, streams[c]);
    cudaStreamSynchronize(streams[c]); // FINDING
  }
  cudaDeviceSynchronize();
  printf("%g\n", host[(chunks - 1) * each]);
}
