#include "stages.h"
#include "twice.cuh"

static __device__ int amount = 1000;
static __global__ void step(int *x) { x[threadIdx.x] += amount; }

__global__ void scale(int *x, int by) { x[threadIdx.x] *= by; }

void finish(int *dev, int n) {
  twice<<<1, n>>>(dev);
  step<<<1, n>>>(dev);
}
