// Copies and memsets out of range, with null pointers, and with a direction that the pointers contradict.
#include "show.h"

int main() {
  int a[512] = {1, 2, 3, 4}, b[512] = {}, *dev, *other, *pinned;
  const size_t size = 1024;
  cudaMalloc(&dev, size), cudaMalloc(&other, 4 * size), cudaMallocHost(&pinned, size);
  cudaMemset(dev, 0, size), cudaMemset(other, 0, 4 * size);
  for (int i = 0; i < 256; i++) pinned[i] = 9;
  SHOW(cudaMemcpy(dev, a, size + 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(dev + 1, a, size, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(b, dev, 2 * size, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(other, dev, 2 * size, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(dev, other, 2 * size, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(other, pinned, 2 * size, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyAsync(dev, a, 2 * size, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(dev, 1, size + 1));
  SHOW(cudaMemsetAsync(dev + 255, 1, 8));
  list("untouched", dev, 4);

  SHOW(cudaMemcpy(nullptr, a, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(dev, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(b, nullptr, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(nullptr, dev, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(dev, a, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemset(nullptr, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset(b, 1, 4)), VALUE(b[0]);
  SHOW(cudaMemcpy(dev, a, 4, (cudaMemcpyKind)7));

  SHOW(cudaMemcpy(dev, a, 16, cudaMemcpyDeviceToHost)), list("dev", dev, 4);
  SHOW(cudaMemcpy(b, dev, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(b, a, 16, cudaMemcpyHostToDevice)), VALUE(b[0]);
  SHOW(cudaMemcpy(b, a, 16, cudaMemcpyDeviceToHost)), VALUE(b[0]);
  SHOW(cudaMemcpy(dev, a, 16, cudaMemcpyDeviceToDevice)), list("dev", dev, 4);
  SHOW(cudaMemcpy(b, dev, 16, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(dev, pinned, 16, cudaMemcpyDeviceToDevice)), list("dev", dev, 4);
  SHOW(cudaMemcpy(other, pinned, 8, cudaMemcpyDeviceToHost)), list("other", other, 4);
  SHOW(cudaMemcpy(other, dev, 12, cudaMemcpyHostToDevice)), list("other", other, 4);
  SHOW(cudaMemcpy(other, dev, 16, cudaMemcpyDeviceToHost)), list("other", other, 4);
  SHOW(cudaMemcpy(dev, a, 16, cudaMemcpyHostToHost)), list("dev", dev, 4);
  SHOW(cudaDeviceSynchronize());
}
