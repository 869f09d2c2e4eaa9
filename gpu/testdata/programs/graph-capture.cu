// A graph captured from two streams runs only when it is launched, and keeps its arguments.
#include "show.h"

__global__ void add(int *x, int n) { x[threadIdx.x] += n; }
__global__ void sum(int *x, const int *y) { x[threadIdx.x] += y[threadIdx.x]; }
void CUDART_CB print(void *p) { printf("host node: %d\n", *(int *)p); }

int main() {
  int *x, *y, *host, n = 3;
  cudaStream_t s, side;
  cudaEvent_t fork, join;
  cudaStreamCaptureStatus status;
  cudaMalloc(&x, 16), cudaMalloc(&y, 16), cudaMallocHost(&host, 16), cudaMemset(x, 0, 16);
  cudaStreamCreate(&s), cudaStreamCreate(&side), cudaEventCreate(&fork), cudaEventCreate(&join);

  SHOW(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  cudaMemsetAsync(y, 0, 16, s);
  cudaEventRecord(fork, s);
  SHOW(cudaStreamIsCapturing(side, &status)), VALUE(status);
  cudaStreamWaitEvent(side, fork);
  SHOW(cudaStreamIsCapturing(side, &status)), VALUE(status);
  add<<<1, 4, 0, side>>>(y, 100);
  add<<<1, 4, 0, s>>>(x, n);
  cudaEventRecord(join, side), cudaStreamWaitEvent(s, join);
  sum<<<1, 4, 0, s>>>(x, y);
  cudaMemcpyAsync(host, x, 16, cudaMemcpyDeviceToHost, s);
  cudaLaunchHostFunc(s, print, host);
  cudaGraph_t graph;
  SHOW(cudaStreamEndCapture(s, &graph));
  SHOW(cudaStreamIsCapturing(side, &status)), VALUE(status);
  list("before", x, 4);

  size_t count = 0;
  cudaGraphNode_t nodes[8];
  SHOW(cudaGraphGetNodes(graph, nullptr, &count)), VALUE(count);
  count = 8;
  SHOW(cudaGraphGetNodes(graph, nodes, &count)), VALUE(count);
  for (size_t i = 0; i < count; i++) {
    cudaGraphNodeType type;
    cudaGraphNodeGetType(nodes[i], &type), VALUE(type);
  }
  cudaGraphExec_t exec, second;
  SHOW(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  SHOW(cudaGraphInstantiate(&second, graph, 0));
  SHOW(cudaGraphDestroy(graph));
  n = 1000;
  cudaGraphLaunch(exec, s), cudaGraphLaunch(exec, s), cudaGraphLaunch(second, 0);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGraphExecDestroy(second));

  puts("an empty capture");
  cudaStreamBeginCapture(s, cudaStreamCaptureModeThreadLocal);
  SHOW(cudaStreamEndCapture(s, &graph));
  cudaGraphGetNodes(graph, nullptr, &count), VALUE(count);
  SHOW(cudaGraphInstantiateWithFlags(&second, graph, 0));
  SHOW(cudaGraphLaunch(second, s));
  SHOW(cudaGraphLaunch(nullptr, s));
  SHOW(cudaGraphInstantiate(&second, nullptr, 0));
  SHOW(cudaGraphDestroy(nullptr));
}
