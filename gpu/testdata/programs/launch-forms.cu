// The ways in which programs write a launch.
#include "show.h"

__global__ void add(int *x, int n) { atomicAdd(x, n); }
__global__ void subtract(int *x, int n) { atomicSub(x, n); }
__global__ void shape(int *x) {
  extern __shared__ int spare[];
  if (blockIdx.x + blockIdx.y + threadIdx.x + threadIdx.y == 0) spare[3] = gridDim.y, x[0] = gridDim.x, x[1] = spare[3], x[2] = blockDim.x, x[3] = blockDim.y;
}

#define RUN(kernel, threads, ...) kernel<<<1, (threads)>>>(__VA_ARGS__)
#define SHAPE(grid, block) <<<grid, block>>>
typedef void (*Kernel)(int *, int);
Kernel choose(bool up) { return up ? add : subtract; }
struct Runner {
  Kernel kernel;
  void operator()(int *x) const { kernel<<<1, 1>>>(x, 1000); }
};
int calls;
int next() { return ++calls; }

int main() {
  int *x;
  cudaMalloc(&x, 16), cudaMemset(x, 0, 16);
  add << <2, 4 >> > (x, 1);
  add<< < 1, 1 >> >(x, 1);
  add
      <<<1,  // one block
         1 /* of one thread */>>>
      (x, 1);
  list("spaced", x, 1);
  RUN(add, 5, x, 2);
  add SHAPE(2, 5)(x, 1);
  list("macros", x, 1);
  add<<<64 >> 5, 1 << 2>>>(x, 16 >> 4);
  add<<<(calls < 1 ? 1 : 2), calls >= 0>>>(x, 2);
  list("operators", x, 1);
  Kernel table[] = {add, subtract}, one = &add;
  table[1]<<<1, 1>>>(x, 7);
  (*one)<<<1, 1>>>(x, 100);
  choose(false)<<<1, 1>>>(x, 3);
  Runner{add}(x);
  list("pointers", x, 1);
  if (calls) add<<<1, 1>>>(x, 1); else subtract<<<1, 1>>>(x, 1);
  for (int i = 0; i < 2; i++) add<<<next(), 1>>>(x, 1);
  list("statements", x, 1), VALUE(calls);
  shape<<<dim3(3, 2), {4, 5}, 4 * sizeof(int), 0>>>(x);
  list("shape", x, 4);
  shape<<<ceil(10 / 4.0), 2.9f, 16, nullptr>>>(x);
  list("converted", x, 4);
  puts("add<<<1, 1>>>(x, 1) in a string");
  SHOW(cudaDeviceSynchronize());
}
