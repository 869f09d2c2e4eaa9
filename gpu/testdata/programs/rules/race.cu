// The kernel's stream doesn't wait for the upload's.
#include <cstdio>

__global__ void twice(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int main() {
  const int n = 1 << 18;
  float *host, *dev;
  cudaMallocHost(&host, n * sizeof(float));
  cudaMalloc(&dev, n * sizeof(float));
  for (int i = 0; i < n; i++) host[i] = i;
  cudaStream_t streams[2];
  for (auto &s : streams) cudaStreamCreate(&s);

  cudaMemcpyAsync(dev, host, n * sizeof(float), cudaMemcpyHostToDevice, streams[0]);
  twice<<<n / 256, 256, 0, streams[1]>>>(dev); // FINDING
  cudaDeviceSynchronize();
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
