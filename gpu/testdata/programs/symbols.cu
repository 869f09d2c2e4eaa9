// __device__ and __constant__ variables, from the host.
#include "show.h"

struct Range { int lo, hi; };
__constant__ int weights[4] = {1, 2, 3, 4};
__constant__ Range range;
__device__ int results[4];
__device__ int *target;
static __device__ int calls = 40;
namespace tuning { __device__ float gain = 1.5f; }
int plain[4];

__global__ void weigh() {
  int i = threadIdx.x;
  results[i] = min(max(weights[i] * 10, range.lo), range.hi);
  target[i] = weights[i] * tuning::gain;
  atomicAdd(&calls, 1);
}

int main() {
  int host[8] = {7, 8}, *dev, *address;
  size_t size = 0;
  Range r = {15, 75};
  cudaMalloc(&dev, 16);
  SHOW(cudaMemcpyToSymbol(range, &r, sizeof r));
  SHOW(cudaMemcpyToSymbol(weights, host, 8, 8));
  SHOW(cudaMemcpyToSymbolAsync(target, &dev, sizeof dev));
  weigh<<<1, 4>>>();
  list("dev", dev, 4);
  SHOW(cudaMemcpyFromSymbol(host, results, 16)), printf("%d %d %d %d\n", host[0], host[1], host[2], host[3]);
  SHOW(cudaMemcpyFromSymbolAsync(host, calls, 4, 0, cudaMemcpyDeviceToHost, 0)), cudaDeviceSynchronize(), VALUE(host[0]);
  SHOW(cudaGetSymbolSize(&size, weights)), VALUE(size);
  SHOW(cudaGetSymbolSize(&size, tuning::gain)), VALUE(size);
  SHOW(cudaGetSymbolAddress((void **)&address, results));
  SHOW(cudaMemset(address + 1, 0, 4)), list("results", address, 4);
  SHOW(cudaMemcpyToSymbol(results, dev, 8, 8, cudaMemcpyDeviceToDevice)), list("results", address, 4);
  SHOW(cudaMemcpyFromSymbol(dev, weights, 16, 0, cudaMemcpyDefault)), list("dev", dev, 4);

  SHOW(cudaMemcpyToSymbol(weights, host, 17));
  SHOW(cudaMemcpyToSymbol(weights, host, 8, 12));
  SHOW(cudaMemcpyFromSymbol(host, results, 20));
  SHOW(cudaMemcpyFromSymbol(host, results, 0, 16));
  SHOW(cudaMemcpyToSymbol(weights, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(host, weights, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToSymbol(plain, host, 4));
  SHOW(cudaMemcpyToSymbol("weights", host, 4));
  SHOW(cudaMemcpyToSymbol(&range, &r, sizeof r));
  SHOW(cudaMemcpyToSymbol((const void *)&range, &r, sizeof r));
  SHOW(cudaMemcpyToSymbol(dev, host, 4));
  SHOW(cudaGetSymbolAddress((void **)&address, plain));
  SHOW(cudaGetSymbolSize(&size, plain));
  SHOW(cudaMemcpy(results, host, 4, cudaMemcpyHostToDevice));
}
