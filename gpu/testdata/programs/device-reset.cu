// cudaDeviceReset frees all memory and gives variables their first values again.
#include "show.h"

__device__ int total = 5;
__global__ void add(int n) { printf("total %d\n", total += n); }

int main() {
  SHOW(cudaDeviceReset());
  int *dev, value = 0;
  size_t heap;
  cudaPointerAttributes a;
  cudaMalloc(&dev, 1 << 20);
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
  add<<<1, 1>>>(10);
  cudaDeviceSynchronize();
  cudaSetDevice(9);
  SHOW(cudaDeviceReset());
  SHOW(cudaPointerGetAttributes(&a, dev)), VALUE(a.type);
  SHOW(cudaMemcpyFromSymbol(&value, total, sizeof value)), VALUE(value);
  SHOW(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize)), VALUE(heap);
  SHOW(cudaMalloc(&dev, 64));
  add<<<1, 1>>>(1);
  cudaError_t e = cudaDeviceReset();  // prints what the kernel wrote
  SHOW(e);
  SHOW(cudaDeviceReset());
}
