// Memory that is allocated and freed in a stream's order.
#include <stdint.h>
#include "show.h"

__global__ void squares(int *x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }

int main() {
  cudaStream_t s;
  cudaMemPool_t pool, same, own;
  uint64_t keep = 1, used = 1;
  int *x, *y, host[8];
  cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
  SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
  SHOW(cudaDeviceGetMemPool(&same, 0)), VALUE(same == pool);
  SHOW(cudaDeviceGetDefaultMemPool(&same, 1));
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep)), VALUE(keep);
  keep = 64 << 20;
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  keep = 0;
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), VALUE(keep);

  SHOW(cudaMallocAsync(&x, 1024, s));
  squares<<<1, 8, 0, s>>>(x);
  cudaMemcpyAsync(host, x, sizeof host, cudaMemcpyDeviceToHost, s);
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used)), VALUE(used);
  SHOW(cudaFreeAsync(x + 1, s));
  SHOW(cudaFreeAsync(x, s));
  SHOW(cudaStreamSynchronize(s)), VALUE(host[7]);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used), VALUE(used);
  SHOW(cudaMemPoolTrimTo(pool, 0));

  SHOW(cudaMallocAsync(&x, 0, s)), VALUE(x == nullptr);
  SHOW(cudaFreeAsync(nullptr, s));
  SHOW(cudaFreeAsync(host, s));
  SHOW(cudaMallocAsync(&x, 1ull << 44, s));
  cudaMallocAsync(&x, 64, s), cudaMalloc(&y, 64), cudaStreamSynchronize(s);
  SHOW(cudaFree(x));
  SHOW(cudaFreeAsync(y, s));

  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  SHOW(cudaMemPoolCreate(&own, &properties));
  SHOW(cudaMallocFromPoolAsync(&x, 32, own, s));
  squares<<<1, 8, 0, s>>>(x);
  cudaStreamSynchronize(s), list("x", x, 8);
  cudaFreeAsync(x, s), cudaStreamSynchronize(s);
  SHOW(cudaMemPoolDestroy(own));
  SHOW(cudaMemPoolDestroy(pool));
}
