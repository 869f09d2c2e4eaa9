// Launches that the runtime refuses. None of them runs, and none harms the next.
#include "show.h"

__global__ void count(int *n) { if (threadIdx.x + threadIdx.y + threadIdx.z == 0) atomicAdd(n, 1); }
__global__ void __launch_bounds__(128) bounded(int *n) { if (threadIdx.x == 0) atomicAdd(n, 1); }
__global__ void tiled(int *n) {
  __shared__ int tile[8192];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(n, tile[blockDim.x - 1]);
}

int main() {
  int *n;
  cudaMalloc(&n, sizeof(int));
  cudaMemset(n, 0, sizeof(int));
  LAUNCH(count<<<0, 32>>>(n));
  LAUNCH(count<<<1, 0>>>(n));
  LAUNCH(count<<<-1, 32>>>(n));
  LAUNCH(count<<<1, 1025>>>(n));
  LAUNCH(count<<<1, dim3(32, 33)>>>(n));
  LAUNCH(count<<<1, dim3(1, 1, 65)>>>(n));
  LAUNCH(count<<<dim3(1, 65536), 1>>>(n));
  LAUNCH(count<<<dim3(1, 1, 65536), 1>>>(n));
  LAUNCH(count<<<dim3(4, 0), 1>>>(n));
  LAUNCH(count<<<1, 32, 48 * 1024 + 1>>>(n));
  LAUNCH(count<<<1, 32, 1 << 20>>>(n));
  LAUNCH(tiled<<<1, 32, 16 * 1024 + 4>>>(n));
  LAUNCH(bounded<<<1, 129>>>(n));
  SHOW(cudaDeviceSynchronize());
  list("runs", n, 1);

  LAUNCH(count<<<1, 1024>>>(n));
  LAUNCH(count<<<1, dim3(4, 4, 64)>>>(n));
  LAUNCH(count<<<1, 32, 48 * 1024>>>(n));
  LAUNCH(tiled<<<1, 32, 16 * 1024>>>(n));
  LAUNCH(bounded<<<1, 128>>>(n));
  list("runs", n, 1);

  SHOW(cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 * 1024));
  LAUNCH(count<<<1, 32, 100 * 1024>>>(n));
  LAUNCH(count<<<1, 32, 100 * 1024 + 1>>>(n));
  SHOW(cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * 1024));
  SHOW(cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * 1024 + 1));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * 1024));
  SHOW(cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  LAUNCH(count<<<1, 32, 2048>>>(n));
  list("runs", n, 1);
}
