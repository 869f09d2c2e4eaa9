// Mapped and registered memory, and what the runtime knows of a pointer.
#include <stdlib.h>
#include "show.h"

__device__ int variable;
__global__ void twice(int *x) { x[threadIdx.x] *= 2; }

void identify(const char *name, const void *p) {
  cudaPointerAttributes a;
  cudaError_t e = cudaPointerGetAttributes(&a, p);
  printf("%s: error %d, type %d, device %d, on the device %d, on the host %d\n", name, (int)e, (int)a.type, a.device,
         a.devicePointer != nullptr, a.hostPointer != nullptr);
}

int main() {
  int *dev, *pinned, *mapped, *combined, *alias = nullptr, *own = (int *)aligned_alloc(4096, 16384);
  unsigned flags;
  cudaMalloc(&dev, 64);
  SHOW(cudaMallocHost(&pinned, 64));
  SHOW(cudaHostAlloc(&mapped, 64, cudaHostAllocMapped));
  SHOW(cudaHostAlloc(&combined, 64, cudaHostAllocWriteCombined | cudaHostAllocPortable));
  for (int *p : {pinned, mapped, combined}) SHOW(cudaHostGetFlags(&flags, p)), VALUE(flags);
  SHOW(cudaHostGetFlags(&flags, own));
  for (int i = 0; i < 16; i++) pinned[i] = mapped[i] = own[i] = i;
  SHOW(cudaHostGetDevicePointer(&alias, mapped + 2, 0)), VALUE(alias == mapped + 2);
  twice<<<1, 4>>>(alias);
  twice<<<1, 4>>>(pinned);  // all pinned memory is mapped
  SHOW(cudaDeviceSynchronize()), VALUE(mapped[1]), VALUE(mapped[5]), VALUE(pinned[3]);
  SHOW(cudaHostGetDevicePointer(&alias, mapped, 1));
  SHOW(cudaHostGetDevicePointer(&alias, own, 0));
  SHOW(cudaHostGetDevicePointer(&alias, dev, 0));

  identify("device", dev + 1), identify("pinned", pinned + 1), identify("plain", own), identify("null", nullptr);
  cudaGetSymbolAddress((void **)&alias, variable), identify("variable", alias);
  SHOW(cudaPointerGetAttributes(nullptr, dev));

  SHOW(cudaHostUnregister(own));
  SHOW(cudaHostRegister(own, 0, 0));
  SHOW(cudaHostRegister(nullptr, 64, 0));
  SHOW(cudaHostRegister(own, 8192, 0x100));
  SHOW(cudaHostRegister(own, 8192, cudaHostRegisterMapped)), identify("registered", own);
  SHOW(cudaHostRegister(own, 8192, 0));
  SHOW(cudaHostRegister(own + 1024, 8192, 0));
  SHOW(cudaHostRegister(pinned, 64, 0));
  SHOW(cudaHostGetDevicePointer(&alias, own, 0));
  twice<<<1, 16>>>(alias);
  SHOW(cudaDeviceSynchronize()), VALUE(own[15]);
  SHOW(cudaMemcpyAsync(dev, own, 64, cudaMemcpyHostToDevice)), list("dev", dev, 4);
  SHOW(cudaHostUnregister(own + 1));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaFreeHost(own));
  SHOW(cudaHostUnregister(own)), identify("unregistered", own), VALUE(own[15]);
  SHOW(cudaHostUnregister(own));

  int local[5] = {1, 2, 3, 4, 5};
  SHOW(cudaHostRegister(local + 1, 12, cudaHostRegisterDefault));
  cudaHostGetDevicePointer(&alias, local + 1, 0);
  twice<<<1, 3>>>(alias);
  cudaDeviceSynchronize(), printf("%d %d %d %d %d\n", local[0], local[1], local[2], local[3], local[4]);
  SHOW(cudaHostUnregister(local + 1));
}
