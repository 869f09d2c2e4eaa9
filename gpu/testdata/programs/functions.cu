// A kernel's attributes and occupancy, and launches through the runtime's functions.
#include "show.h"

__global__ void fill(int *x, char step, double first) { x[threadIdx.x] = first + step * threadIdx.x; }
__global__ void __launch_bounds__(256) reverse(int *x) {
  __shared__ int tile[4096];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
void host() {}

int main() {
  cudaFuncAttributes a;
  SHOW(cudaFuncGetAttributes(&a, fill));
  VALUE(a.maxThreadsPerBlock), VALUE(a.sharedSizeBytes), VALUE(a.maxDynamicSharedSizeBytes), VALUE(a.localSizeBytes);
  VALUE(a.numRegs > 0), VALUE(a.binaryVersion), VALUE(a.preferredShmemCarveout);
  SHOW(cudaFuncGetAttributes(&a, reverse));
  VALUE(a.maxThreadsPerBlock), VALUE(a.sharedSizeBytes), VALUE(a.maxDynamicSharedSizeBytes);
  SHOW(cudaFuncGetAttributes(&a, host));
  SHOW(cudaFuncGetAttributes(nullptr, fill));

  int blocks, grid, block;
  for (int threads : {32, 96, 256, 1024, 2048}) cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, threads, 0), VALUE(blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 64, 40000)), VALUE(blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 64, 100000)), VALUE(blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 64, 0)), VALUE(blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 0, 0));
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, fill)), VALUE(grid), VALUE(block);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, fill, 0, 200)), VALUE(grid), VALUE(block);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, reverse)), VALUE(grid), VALUE(block);

  SHOW(cudaFuncSetCacheConfig(fill, cudaFuncCachePreferL1));
  SHOW(cudaFuncSetAttribute(fill, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  SHOW(cudaFuncSetAttribute(fill, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, -2));
  SHOW(cudaFuncSetAttribute(fill, (cudaFuncAttribute)1, 0));
  cudaFuncGetAttributes(&a, fill), VALUE(a.preferredShmemCarveout);

  int *x;
  char step = 3;
  double first = 10;
  cudaMalloc(&x, 16);
  void *arguments[] = {&x, &step, &first};
  SHOW(cudaLaunchKernel((void *)fill, 1, 4, arguments, 0, 0)), list("x", x, 4);
  SHOW(cudaLaunchKernel(reverse, dim3(1), dim3(4), arguments)), list("x", x, 4);
  SHOW(cudaLaunchKernel((void *)fill, 1, 2048, arguments, 0, 0));
  SHOW(cudaLaunchKernel((void *)host, 1, 1, arguments, 0, 0));
  cudaLaunchConfig_t config = {};
  config.gridDim = 1, config.blockDim = 3;
  SHOW(cudaLaunchKernelEx(&config, fill, x, 1, 0)), list("x", x, 4);
}
