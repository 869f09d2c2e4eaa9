// Host functions take their turn in a stream, and see what came before them.
#include "show.h"

__global__ void twice(int *x) { wait_cycles(LONG / 10), *x *= 2; }

cudaStream_t stream;

void CUDART_CB increment(void *p) { printf("host function: %d\n", ++*(int *)p); }

void CUDART_CB report(cudaStream_t s, cudaError_t status, void *p) {
  printf("callback: %d, status %d, own stream %d\n", *(int *)p, (int)status, s == stream);
}

void CUDART_CB forbidden(void *result) {
  void *p;
  *(cudaError_t *)result = cudaMalloc(&p, 4);
}

int main() {
  int *host, *dev;
  cudaStreamCreate(&stream), cudaMallocHost(&host, 4), cudaMalloc(&dev, 4);
  *host = 1;
  for (int turn = 0; turn < 3; turn++) {
    cudaMemcpyAsync(dev, host, 4, cudaMemcpyHostToDevice, stream);
    twice<<<1, 1, 0, stream>>>(dev);
    cudaMemcpyAsync(host, dev, 4, cudaMemcpyDeviceToHost, stream);
    cudaLaunchHostFunc(stream, increment, host);
  }
  cudaStreamAddCallback(stream, report, host, 0);
  cudaStreamSynchronize(stream);
  cudaLaunchHostFunc(0, [](void *) { puts("on the default stream"); }, nullptr);
  SHOW(cudaDeviceSynchronize());

  SHOW(cudaStreamAddCallback(stream, report, host, 1));
  SHOW(cudaStreamAddCallback(stream, nullptr, host, 0));
  cudaError_t inside = cudaSuccess;
  cudaLaunchHostFunc(stream, forbidden, &inside);
  cudaStreamSynchronize(stream);
  SHOW(inside);
}
