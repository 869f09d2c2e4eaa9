// The program's own clocks all see the time that a kernel takes, and that a launch doesn't wait for it.
#include <chrono>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include "show.h"

__global__ void busy(long long cycles) { wait_cycles(cycles); }

double chronoNow() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }
double dayNow() { timeval t; gettimeofday(&t, nullptr); return t.tv_sec + t.tv_usec * 1e-6; }
double monotonicNow() { timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec * 1e-9; }
double processorNow() { return (double)clock() / CLOCKS_PER_SEC; }

int main() {
  busy<<<1, 1>>>(0);
  cudaDeviceSynchronize();
  for (auto now : {chronoNow, dayNow, monotonicNow, processorNow}) {
    double start = now();
    busy<<<1, 1>>>(LONG);
    double launched = now();
    cudaDeviceSynchronize();
    VALUE(launched - start < 0.1), VALUE(now() - start > 0.1);
  }
  busy<<<1, 1>>>(LONG / 10);
  while (cudaStreamQuery(0) != cudaSuccess) usleep(1000);
  puts("the device works while the host sleeps");
}
