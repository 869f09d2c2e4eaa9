// Sizes of zero and beyond the card, and frees of what cannot be freed.
#include <stdint.h>
#include <stdlib.h>
#include "show.h"

int main() {
  char *p = (char *)&p, *dev, *pinned, *plain = (char *)malloc(64);
  size_t pitch;
  SHOW(cudaMalloc(&p, 0)), VALUE(p == nullptr);
  SHOW(cudaMalloc((void **)nullptr, 16));
  p = plain;
  SHOW(cudaMalloc(&p, 1ull << 40)), VALUE(p == nullptr);
  SHOW(cudaMalloc(&p, (size_t)-1));
  SHOW(cudaMallocPitch(&p, &pitch, 1 << 20, 1 << 20));
  SHOW(cudaMallocPitch(&p, &pitch, 0, 4)), VALUE(p == nullptr);
  p = plain;
  SHOW(cudaMallocHost(&p, 0)), VALUE(p == nullptr);
  SHOW(cudaMallocHost((void **)nullptr, 16));
  SHOW(cudaHostAlloc(&p, 16, 0x100));

  SHOW(cudaMalloc(&dev, 1000)), VALUE((uintptr_t)dev % 256);
  SHOW(cudaMalloc(&p, 1)), VALUE((uintptr_t)p % 256);
  SHOW(cudaMallocHost(&pinned, 1000)), VALUE((uintptr_t)pinned % 256);
  SHOW(cudaFree(nullptr));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFree(dev + 8));
  SHOW(cudaFree(plain));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(dev));
  SHOW(cudaFreeHost(plain));
  SHOW(cudaFreeHost(pinned + 8));
  SHOW(cudaFree(dev));
  SHOW(cudaFree(dev));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaDeviceSynchronize());
}
