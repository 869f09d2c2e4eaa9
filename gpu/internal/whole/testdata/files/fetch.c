#include <cuda_runtime.h>
int fetch(const int *d) {
  int h;
  return cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost) == cudaSuccess ? h : -1;
}
