// A failed assert is reported by the next copy, and by every call after it. Its message goes to standard error.
#include <assert.h>
#include "show.h"

__global__ void positive(const int *x) { assert(x[threadIdx.x] > 0); }

int main() {
  int host[4] = {1, 2, 3, 4}, *dev;
  cudaMalloc(&dev, sizeof host);
  cudaMemcpy(dev, host, sizeof host, cudaMemcpyHostToDevice);
  positive<<<1, 4>>>(dev);
  SHOW(cudaDeviceSynchronize());
  cudaMemset(dev + 2, 0, sizeof(int));
  positive<<<1, 4>>>(dev);
  SHOW(cudaMemcpy(host, dev, sizeof host, cudaMemcpyDeviceToHost));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaFree(dev));
  return 3;
}
