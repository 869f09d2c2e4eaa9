// A trap on one stream ruins the others too.
#include "show.h"

__global__ void stop() { __trap(); }

int main() {
  cudaStream_t a, b;
  void *p;
  cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking), cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
  stop<<<1, 32, 0, a>>>();
  SHOW(cudaStreamSynchronize(a));
  SHOW(cudaStreamSynchronize(b));
  SHOW(cudaMalloc(&p, 4));
}
