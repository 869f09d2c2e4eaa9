// Flags, priorities and attributes of streams, and which of them wait for the default stream.
#include "show.h"

__global__ void append(int *x, int digit, long long cycles) {
  wait_cycles(cycles);
  *x = *x * 10 + digit;
}

int main() {
  cudaStream_t a, b, urgent, bad;
  cudaEvent_t e;
  int least, greatest, priority, *x;
  unsigned flags;
  SHOW(cudaStreamCreate(&a));
  SHOW(cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking));
  SHOW(cudaStreamCreateWithFlags(&bad, 2));
  SHOW(cudaStreamCreate(nullptr));
  SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest)), VALUE(least), VALUE(greatest);
  for (int wanted : {-100, -1, 100}) {
    SHOW(cudaStreamCreateWithPriority(&urgent, cudaStreamDefault, wanted));
    cudaStreamGetPriority(urgent, &priority), VALUE(priority);
    SHOW(cudaStreamDestroy(urgent));
  }
  for (cudaStream_t s : {a, b, (cudaStream_t)0, cudaStreamLegacy, cudaStreamPerThread}) SHOW(cudaStreamGetFlags(s, &flags)), VALUE(flags);
  SHOW(cudaStreamDestroy(0));

  cudaMalloc(&x, 1024), cudaMemset(x, 0, 1024), cudaEventCreateWithFlags(&e, cudaEventDisableTiming);
  cudaStreamAttrValue window = {};
  window.accessPolicyWindow = {x, 1024, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  SHOW(cudaStreamSetAttribute(a, cudaStreamAttributeAccessPolicyWindow, &window));
  window.accessPolicyWindow.hitRatio = 2;
  SHOW(cudaStreamSetAttribute(a, cudaStreamAttributeAccessPolicyWindow, &window));

  append<<<1, 1, 0, a>>>(x, 1, LONG);
  append<<<1, 1>>>(x, 2, 0);
  append<<<1, 1, 0, cudaStreamPerThread>>>(x, 3, 0);
  append<<<1, 1, 0, cudaStreamLegacy>>>(x, 4, 0);
  append<<<1, 1, 0, a>>>(x, 5, 0);
  SHOW(cudaStreamQuery(b));
  SHOW(cudaStreamQuery(cudaStreamPerThread));
  cudaEventRecord(e, a);
  SHOW(cudaStreamWaitEvent(b, e, 0));
  append<<<1, 1, 0, b>>>(x, 6, 0);
  SHOW(cudaStreamDestroy(a));  // its work still runs
  SHOW(cudaStreamQuery(b));
  SHOW(cudaStreamSynchronize(b));
  list("order", x, 1);
}
