// Events that were never recorded, have no timing, or are not ready.
#include "show.h"

__global__ void busy(long long cycles) { wait_cycles(cycles); }

int main() {
  cudaEvent_t start, stop, untimed, blocking, bad;
  cudaStream_t s;
  float ms = -1;
  cudaStreamCreate(&s);
  SHOW(cudaEventCreate(&start)), SHOW(cudaEventCreate(&stop));
  SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SHOW(cudaEventCreate(&blocking, cudaEventBlockingSync));
  SHOW(cudaEventCreateWithFlags(&bad, 0x80));
  SHOW(cudaEventCreateWithFlags(&bad, cudaEventInterprocess));
  SHOW(cudaEventCreate(nullptr));

  puts("never recorded");
  SHOW(cudaEventQuery(start));
  SHOW(cudaEventSynchronize(start));
  SHOW(cudaStreamWaitEvent(s, start));
  SHOW(cudaEventElapsedTime(&ms, start, stop));
  cudaEventRecord(start, s), cudaEventRecord(untimed, s), cudaStreamSynchronize(s);
  SHOW(cudaEventElapsedTime(&ms, start, stop));
  SHOW(cudaEventElapsedTime(&ms, start, untimed)), VALUE(ms);
  SHOW(cudaEventElapsedTime(nullptr, start, start));
  SHOW(cudaEventElapsedTime(&ms, start, start)), VALUE(ms == 0);

  puts("null");
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventQuery(nullptr));
  SHOW(cudaEventSynchronize(nullptr));
  SHOW(cudaEventElapsedTime(&ms, start, nullptr));
  SHOW(cudaStreamWaitEvent(s, nullptr));
  SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaStreamWaitEvent(s, start, 8));

  puts("not ready");
  busy<<<1, 1, 0, s>>>(LONG);
  cudaEventRecord(stop, s), cudaEventRecord(blocking, s);
  SHOW(cudaEventQuery(stop));
  SHOW(cudaStreamQuery(s));
  SHOW(cudaStreamQuery(0));
  SHOW(cudaEventElapsedTime(&ms, start, stop));
  SHOW(cudaEventDestroy(blocking));
  SHOW(cudaEventSynchronize(stop));
  SHOW(cudaEventQuery(stop));
  SHOW(cudaEventElapsedTime(&ms, start, stop)), VALUE(ms > 100);
  SHOW(cudaEventElapsedTime(&ms, stop, start)), VALUE(ms < -100);

  puts("polled");
  busy<<<1, 1, 0, s>>>(LONG / 10);
  cudaEventRecord(stop, s);
  long polls = 0;
  while (cudaEventQuery(stop) == cudaErrorNotReady) polls++;
  VALUE(polls > 0);
  SHOW(cudaStreamQuery(s));
}
