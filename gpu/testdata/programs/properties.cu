// What an H100 says of itself, apart from what differs between machines.
#include "show.h"

#define ATTRIBUTE(name) do { int v = -1; cudaDeviceGetAttribute(&v, cudaDevAttr##name, 0); printf(#name " (%d) = %d\n", (int)cudaDevAttr##name, v); } while (0)

int main() {
  cudaDeviceProp p;
  SHOW(cudaGetDeviceProperties(&p, 0));
  VALUE(p.major), VALUE(p.minor), VALUE(p.multiProcessorCount), VALUE(p.warpSize);
  VALUE(p.maxThreadsPerBlock), VALUE(p.maxThreadsPerMultiProcessor), VALUE(p.maxBlocksPerMultiProcessor);
  for (int i = 0; i < 3; i++) VALUE(p.maxThreadsDim[i]), VALUE(p.maxGridSize[i]);
  VALUE(p.sharedMemPerBlock), VALUE(p.sharedMemPerBlockOptin), VALUE(p.sharedMemPerMultiprocessor), VALUE(p.reservedSharedMemPerBlock);
  VALUE(p.regsPerBlock), VALUE(p.regsPerMultiprocessor), VALUE(p.totalConstMem), VALUE(p.memPitch);
  VALUE(p.l2CacheSize), VALUE(p.memoryBusWidth), VALUE(p.textureAlignment), VALUE(p.totalGlobalMem > 70ull << 30);
  VALUE(p.integrated), VALUE(p.canMapHostMemory), VALUE(p.concurrentKernels), VALUE(p.asyncEngineCount >= 2), VALUE(p.unifiedAddressing);
  VALUE(p.managedMemory), VALUE(p.concurrentManagedAccess), VALUE(p.streamPrioritiesSupported), VALUE(p.memoryPoolsSupported);
  VALUE(p.globalL1CacheSupported), VALUE(p.localL1CacheSupported), VALUE(p.isMultiGpuBoard), VALUE(p.tccDriver);
  VALUE(p.cooperativeLaunch), VALUE(p.hostRegisterSupported), VALUE(p.canUseHostPointerForRegisteredMem), VALUE(p.computePreemptionSupported);

  ATTRIBUTE(MaxThreadsPerBlock); ATTRIBUTE(MaxBlockDimX); ATTRIBUTE(MaxBlockDimY); ATTRIBUTE(MaxBlockDimZ);
  ATTRIBUTE(MaxGridDimX); ATTRIBUTE(MaxGridDimY); ATTRIBUTE(MaxGridDimZ);
  ATTRIBUTE(MaxSharedMemoryPerBlock); ATTRIBUTE(MaxSharedMemoryPerBlockOptin); ATTRIBUTE(MaxSharedMemoryPerMultiprocessor);
  ATTRIBUTE(TotalConstantMemory); ATTRIBUTE(WarpSize); ATTRIBUTE(MaxPitch); ATTRIBUTE(MaxRegistersPerBlock);
  ATTRIBUTE(MaxRegistersPerMultiprocessor); ATTRIBUTE(GpuOverlap); ATTRIBUTE(MultiProcessorCount); ATTRIBUTE(KernelExecTimeout);
  ATTRIBUTE(Integrated); ATTRIBUTE(CanMapHostMemory); ATTRIBUTE(ComputeMode); ATTRIBUTE(ConcurrentKernels);
  ATTRIBUTE(MemoryClockRate); ATTRIBUTE(GlobalMemoryBusWidth); ATTRIBUTE(L2CacheSize); ATTRIBUTE(MaxThreadsPerMultiProcessor);
  ATTRIBUTE(UnifiedAddressing); ATTRIBUTE(ComputeCapabilityMajor); ATTRIBUTE(ComputeCapabilityMinor); ATTRIBUTE(StreamPrioritiesSupported);
  ATTRIBUTE(ManagedMemory); ATTRIBUTE(ConcurrentManagedAccess); ATTRIBUTE(CooperativeLaunch); ATTRIBUTE(MaxBlocksPerMultiprocessor);
  ATTRIBUTE(MemoryPoolsSupported); ATTRIBUTE(ReservedSharedMemoryPerBlock);

  size_t free, total;
  SHOW(cudaMemGetInfo(&free, &total));
  VALUE(total == p.totalGlobalMem), VALUE(free > 0 && free <= total);
}
