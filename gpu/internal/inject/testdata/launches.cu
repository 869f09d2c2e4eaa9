// Prints the nanoseconds that the host spends on a launch with four arguments: the median of many bursts, each
// too short to fill the queue, and the mean of a long run with its wait.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <sched.h>

__global__ void add(const float *a, const float *b, float *sum, int n) {
  if (threadIdx.x < n) sum[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

int main() {
  float *x;
  cudaStream_t stream;
  cudaMalloc(&x, 3 * 32 * sizeof(float));
  cudaStreamCreate(&stream);
  // Cores differ by more than tracing costs, so every run uses the same one. The tools' threads have started, and keep the others.
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  for (int core = 0; CPU_COUNT(&cores) > 1; core++) CPU_CLR(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
  auto each = [&](int launches, bool wait) {
    cudaStreamSynchronize(stream);
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; i++) add<<<1, 32, 0, stream>>>(x, x + 32, x + 64, 32);
    if (wait) cudaStreamSynchronize(stream);
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / launches;
  };
  double bursts[101];
  for (double &b : bursts) b = each(200, false);
  std::sort(bursts, bursts + 101);
  printf("launch: %.0f %.0f\n", bursts[50], each(50000, true));
  return cudaGetLastError();
}
