// options: -Iinclude -DSCALE=3
#include <stdio.h>
#include "stages.h"
#include "twice.cuh"

// kernels.cu has another kernel and another variable of these names.
static __device__ int amount = 1;
static __global__ void step(int *x) { x[threadIdx.x] += amount; }

int main() {
  int host[4], *dev;
  count_up(host, 4);
  dev = upload(host, 4);
  step<<<1, 4>>>(dev);
  scale<<<1, 4>>>(dev, SCALE);
  twice<<<1, 4>>>(dev);
  finish(dev, 4);
  cudaMemcpy(host, dev, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d %d %d %d: %s\n", host[0], host[1], host[2], host[3], cudaGetErrorName(cudaGetLastError()));
}
