// A vector load needs an aligned address, and an event's wait reports the fault.
#include "show.h"

__global__ void move(float4 *to, const float4 *from) { *to = *from; }

int main() {
  float *x;
  cudaEvent_t done;
  cudaMalloc(&x, 256), cudaMemset(x, 0, 256), cudaEventCreate(&done);
  move<<<1, 1>>>((float4 *)x, (float4 *)(x + 5));
  cudaEventRecord(done);
  SHOW(cudaEventSynchronize(done));
  SHOW(cudaFree(x));
}
