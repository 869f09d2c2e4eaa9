// Host threads, each with a stream and a last error of its own.
#include <thread>
#include "show.h"

__global__ void add(int *x, int n) { *x += n; }

int main() {
  int *x, results[4], errors[4];
  cudaMalloc(&x, sizeof results), cudaMemset(x, 0, sizeof results);
  cudaSetDevice(9);
  std::thread workers[4];
  for (int t = 0; t < 4; t++)
    workers[t] = std::thread([&, t] {
      cudaStream_t s = cudaStreamPerThread;
      if (t < 2) cudaStreamCreate(&s);
      for (int i = 0; i < 10; i++) add<<<1, 1, 0, s>>>(x + t, t + 1);
      cudaMemcpyAsync(results + t, x + t, sizeof(int), cudaMemcpyDeviceToHost, s);
      cudaStreamSynchronize(s);
      if (t % 2) cudaFree(results);
      errors[t] = cudaGetLastError();
    });
  for (auto &w : workers) w.join();
  for (int t = 0; t < 4; t++) printf("thread %d: %d, last error %d\n", t, results[t], errors[t]);
  VALUE(cudaGetLastError());

  puts("a capture forbids other threads to allocate, unless it is local to its own");
  cudaStream_t s;
  cudaStreamCreate(&s);
  for (auto mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal}) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(s, mode);
    std::thread([] { void *p; SHOW(cudaMalloc(&p, 4)); }).join();
    SHOW(cudaStreamEndCapture(s, &graph));
  }
}
