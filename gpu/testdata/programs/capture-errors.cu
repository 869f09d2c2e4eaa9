// Calls that are forbidden during a capture, and what becomes of the capture.
#include "show.h"

__global__ void nothing() {}

cudaStream_t s, other;
cudaEvent_t e;

void end() {
  cudaStreamCaptureStatus status;
  cudaGraph_t graph = nullptr;
  cudaStreamIsCapturing(s, &status);
  nothing<<<1, 1, 0, s>>>();
  int launch = cudaGetLastError(), ended = cudaStreamEndCapture(s, &graph);
  printf("  status %d, a launch %d, the end %d, graph %d\n", (int)status, launch, ended, graph != nullptr);
  if (graph) cudaGraphDestroy(graph);
  cudaGetLastError();
}

#define DURING(mode, ...) cudaStreamBeginCapture(s, cudaStreamCaptureMode##mode), nothing<<<1, 1, 0, s>>>(), SHOW(__VA_ARGS__), end()

cudaError_t launchOn(cudaStream_t stream) { return nothing<<<1, 1, 0, stream>>>(), cudaPeekAtLastError(); }
cudaError_t recorded() { return cudaEventRecord(e, s); }

int main() {
  int *dev, *spare, *p, host = 0;
  cudaGraph_t graph;
  cudaMalloc(&dev, 4), cudaMalloc(&spare, 4), cudaStreamCreate(&s), cudaStreamCreate(&other), cudaEventCreate(&e);
  nothing<<<1, 1>>>();
  cudaDeviceSynchronize();
  SHOW(cudaStreamEndCapture(s, &graph));
  SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamBeginCapture(s, (cudaStreamCaptureMode)3));

  DURING(Global, cudaStreamSynchronize(s));
  DURING(Global, cudaStreamQuery(s));
  DURING(Global, cudaDeviceSynchronize());
  DURING(Global, cudaStreamSynchronize(other));
  DURING(Global, cudaMalloc(&p, 4));
  DURING(Global, cudaMallocHost(&p, 4));
  DURING(Global, cudaFree(spare));
  DURING(Global, cudaMemcpy(dev, &host, 4, cudaMemcpyHostToDevice));
  DURING(Global, cudaMemset(dev, 0, 4));
  DURING(Global, cudaMemcpyAsync(dev, &host, 4, cudaMemcpyHostToDevice, s));
  DURING(Global, launchOn(0));
  DURING(Global, launchOn(other));
  DURING(Global, cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  DURING(Global, cudaStreamAddCallback(s, [](cudaStream_t, cudaError_t, void *) {}, nullptr, 0));
  DURING(Global, (recorded(), cudaEventQuery(e)));
  DURING(Global, (recorded(), cudaEventSynchronize(e)));
  DURING(Relaxed, cudaMalloc(&p, 4));
  DURING(Relaxed, cudaStreamSynchronize(other));
  DURING(Relaxed, cudaStreamSynchronize(s));

  puts("an event from outside the capture");
  cudaEventRecord(e, other);
  DURING(Global, cudaStreamWaitEvent(s, e));
  puts("a stream that never joins again");
  DURING(Global, (recorded(), cudaStreamWaitEvent(other, e), launchOn(other)));
  SHOW(launchOn(s));
  SHOW(cudaDeviceSynchronize());
}
