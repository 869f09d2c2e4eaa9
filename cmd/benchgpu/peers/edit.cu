// The smallest edit-and-see cycle in CUDA C++: build this with a new VALUE, and run it.
#include <cstdio>

__global__ void edited(float *x) { x[threadIdx.x] = VALUE; }

int main() {
  float *x, seen = -1;
  cudaMalloc(&x, 32 * sizeof(float));
  edited<<<1, 32>>>(x);
  cudaMemcpy(&seen, x, sizeof seen, cudaMemcpyDeviceToHost);
  printf("%g\n", seen);
}
