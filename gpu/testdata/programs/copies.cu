// Every direction of copy, named and inferred, and the memsets.
#include "show.h"

int main() {
  int a[8] = {1, 2, 3, 4, 5, 6, 7, 8}, b[8] = {}, *x, *y, *pinned;
  cudaStream_t s;
  cudaStreamCreate(&s), cudaMalloc(&x, sizeof a), cudaMalloc(&y, sizeof a), cudaMallocHost(&pinned, sizeof a);
  SHOW(cudaMemcpy(b, a, 8, cudaMemcpyHostToHost)), VALUE(b[1]), VALUE(b[2]);
  SHOW(cudaMemcpy(pinned, a, sizeof a, cudaMemcpyDefault)), VALUE(pinned[7]);
  SHOW(cudaMemcpy(x, a, sizeof a, cudaMemcpyDefault));
  SHOW(cudaMemcpy(y, x, sizeof a, cudaMemcpyDefault));
  SHOW(cudaMemcpy(y, x + 6, 8, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(b, y, sizeof a, cudaMemcpyDefault)), VALUE(b[0]), VALUE(b[7]);
  SHOW(cudaMemcpyPeer(y + 4, 0, x, 0, 8)), list("y", y, 8);

  SHOW(cudaMemset(x, 1, 8));
  SHOW(cudaMemset((char *)x + 9, 0x102, 1));
  SHOW(cudaMemsetAsync(x + 6, -1, 8, s)), list("x", x, 8);
  SHOW(cudaMemset(pinned, 0, 8)), cudaDeviceSynchronize(), VALUE(pinned[1]), VALUE(pinned[2]);

  puts("an upload from pageable memory has read it by the time it returns, and a download has written it");
  cudaMemcpyAsync(x, a, sizeof a, cudaMemcpyHostToDevice, s);
  a[0] = -1;
  cudaMemcpyAsync(b, x, sizeof a, cudaMemcpyDeviceToHost, s);
  VALUE(b[0]);

  puts("a copy between host buffers keeps its place in a stream");
  cudaMemcpyAsync(pinned, y, 16, cudaMemcpyDeviceToHost, s);
  SHOW(cudaMemcpyAsync(pinned + 4, pinned, 16, cudaMemcpyHostToHost, s));
  SHOW(cudaStreamSynchronize(s)), VALUE(pinned[4]);
}
