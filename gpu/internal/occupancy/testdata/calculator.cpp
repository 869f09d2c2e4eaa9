// Answers each line of input with the blocks that the toolkit's own occupancy calculator allows.
#include <cstdio>
#include <cuda_occupancy.h>

int main() {
  cudaOccDeviceProp card;
  cudaOccFuncAttributes kernel;
  cudaOccDeviceState state;
  int threads;
  size_t shared;
  card.warpSize = 32;
  card.numSms = 1;
  kernel.maxThreadsPerBlock = 1024;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  while (scanf("%d %d %d %d %d %d %zu %zu %zu %zu %d %d %zu", &card.computeMajor, &card.computeMinor,
               &card.maxThreadsPerBlock, &card.maxThreadsPerMultiprocessor, &card.regsPerBlock,
               &card.regsPerMultiprocessor, &card.sharedMemPerBlock, &card.sharedMemPerMultiprocessor,
               &card.sharedMemPerBlockOptin, &card.reservedSharedMemPerBlock, &threads, &kernel.numRegs, &shared) == 13) {
    kernel.maxDynamicSharedSizeBytes = card.sharedMemPerBlockOptin;
    cudaOccResult result;
    bool ok = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &card, &kernel, &state, threads, shared) == CUDA_OCC_SUCCESS;
    printf("%d\n", ok ? result.activeBlocksPerMultiprocessor : -1);
  }
}
