// After a kernel has faulted, nearly every call returns its error.
#include "show.h"

__device__ int variable;
__global__ void store(int *p) { *p = 1; }

int main() {
  int *dev, *pinned, host = 7, n;
  void *p;
  float ms;
  size_t free, total;
  cudaStream_t s, other;
  cudaEvent_t e, later;
  cudaDeviceProp properties;
  cudaMalloc(&dev, 4), cudaMallocHost(&pinned, 4), cudaStreamCreate(&s), cudaEventCreate(&e), cudaEventRecord(e);
  store<<<1, 1>>>(nullptr);
  SHOW(cudaDeviceSynchronize());
  VALUE(cudaGetLastError()), VALUE(cudaPeekAtLastError());
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMemcpy(&host, dev, 4, cudaMemcpyDeviceToHost)), VALUE(host);
  SHOW(cudaMemcpyAsync(dev, pinned, 4, cudaMemcpyHostToDevice, s));
  SHOW(cudaMemcpyToSymbol(variable, &host, 4));
  SHOW(cudaMemset(dev, 0, 4));
  SHOW(cudaMalloc(&p, 4));
  SHOW(cudaMallocHost(&p, 4));
  LAUNCH(store<<<1, 1>>>(dev));
  SHOW(cudaStreamCreate(&other));
  SHOW(cudaStreamQuery(s));
  SHOW(cudaStreamSynchronize(s));
  SHOW(cudaEventCreate(&later));
  SHOW(cudaEventQuery(e));
  SHOW(cudaEventElapsedTime(&ms, e, e));
  SHOW(cudaEventRecord(e));
  SHOW(cudaMemGetInfo(&free, &total));
  SHOW(cudaGetDeviceCount(&n));
  SHOW(cudaGetDevice(&n));
  SHOW(cudaSetDevice(0));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
  SHOW(cudaEventDestroy(e));
  SHOW(cudaStreamDestroy(s));
  SHOW(cudaFree(dev));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaDeviceReset());
}
