// Device numbers, flags and limits, good and bad.
#include "show.h"

int main() {
  int n = -1, device = -1;
  unsigned flags = 99;
  cudaDeviceProp p;
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  SHOW(cudaGetDeviceFlags(&flags)), VALUE(flags);
  SHOW(cudaGetDeviceCount(&n)), VALUE(n);
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaSetDevice(0));
  SHOW(cudaSetDevice(1));
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDevice(&device)), VALUE(device);
  SHOW(cudaGetDevice(nullptr));
  SHOW(cudaGetDeviceProperties(&p, 1));
  SHOW(cudaGetDeviceProperties(&p, -1));
  SHOW(cudaGetDeviceProperties(nullptr, 0));
  SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 7));
  SHOW(cudaDeviceGetAttribute(&n, (cudaDeviceAttr)0, 0));
  SHOW(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  SHOW(cudaDeviceCanAccessPeer(&n, 0, 0)), VALUE(n);
  SHOW(cudaDeviceCanAccessPeer(&n, 0, 1));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceEnablePeerAccess(1, 0));
  SHOW(cudaFree(0));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
  SHOW(cudaGetDeviceFlags(&flags)), VALUE(flags);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  SHOW(cudaSetDeviceFlags(0x1000));

  size_t size = 0;
  SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize)), VALUE(size);
  SHOW(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize)), VALUE(size);
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  SHOW(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize)), VALUE(size);
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize)), VALUE(size);
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
  SHOW(cudaDeviceGetLimit(&size, cudaLimitPrintfFifoSize)), VALUE(size);
  SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 0));
  SHOW(cudaCtxResetPersistingL2Cache());

  cudaFuncCache cache;
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
  SHOW(cudaDeviceGetCacheConfig(&cache)), VALUE(cache);
  SHOW(cudaRuntimeGetVersion(&n)), VALUE(n == CUDART_VERSION);
  SHOW(cudaDriverGetVersion(&n)), VALUE(n >= 12000);
}
