#include <cuda_runtime.h>
#include "stages.h"

int *upload(const int *host, int n) {
  int *dev;
  cudaMalloc(&dev, n * sizeof(int));
  cudaMemcpy(dev, host, n * sizeof(int), cudaMemcpyHostToDevice);
  return dev;
}
