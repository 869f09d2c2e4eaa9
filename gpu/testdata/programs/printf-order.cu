// A kernel's printf appears when the host next waits for it, after what the host printed meanwhile.
#include "show.h"

__global__ void say(int n) { wait_cycles(LONG / 5), printf("kernel %d\n", n); }
__global__ void lanes() { printf("lane %d\n", threadIdx.x); }
__global__ void formats() {
  int n = printf("%5d|%-5u|%05x|%c|%s|%lld|%%\n", -1, 2u, 255, 'a', "text", 1ll << 40);
  printf("%.2f|%e|%g|%8.3f|returned %d\n", 1.005f, 12345.678, 1e-5, -2.5, n);
}

int main() {
  int *x, host;
  cudaEvent_t e;
  cudaMalloc(&x, 4), cudaMemset(x, 0, 4), cudaEventCreate(&e);
  say<<<1, 1>>>(1);
  puts("launched");
  cudaDeviceSynchronize();
  puts("after the device's sync");
  say<<<1, 1>>>(2);
  puts("launched");
  cudaMemcpy(&host, x, 4, cudaMemcpyDeviceToHost);
  puts("after a copy");
  say<<<1, 1>>>(3), say<<<1, 1>>>(4);
  puts("launched two");
  cudaStreamSynchronize(0);
  puts("after the stream's sync");
  say<<<1, 1>>>(5);
  cudaEventRecord(e), cudaEventSynchronize(e);
  puts("after an event's sync");
  lanes<<<1, 3>>>();
  cudaDeviceSynchronize();
  formats<<<1, 1>>>();
  cudaDeviceSynchronize();
}
