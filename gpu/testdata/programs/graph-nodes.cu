// A graph built node by node, and then given other arguments.
#include "show.h"

__global__ void add(int *x, int n) { x[threadIdx.x] += n; }
void CUDART_CB print(void *p) { printf("host node: %d %d\n", ((int *)p)[0], ((int *)p)[3]); }

int main() {
  int *x, *host, n = 5;
  cudaMalloc(&x, 16), cudaMallocHost(&host, 16);
  cudaGraph_t graph;
  cudaGraphNode_t fill, kernel, empty, copy, report;
  SHOW(cudaGraphCreate(&graph, 1));
  SHOW(cudaGraphCreate(&graph, 0));

  cudaMemsetParams set = {};
  set.dst = x, set.value = 1000, set.elementSize = 4, set.width = 4, set.height = 1;
  SHOW(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &set));
  void *arguments[] = {&x, &n};
  cudaKernelNodeParams launch = {};
  launch.func = (void *)add, launch.gridDim = 1, launch.blockDim = 2048, launch.kernelParams = arguments;
  SHOW(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  launch.blockDim = 2;
  SHOW(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  SHOW(cudaGraphAddEmptyNode(&empty, graph, &kernel, 1));
  SHOW(cudaGraphAddMemcpyNode1D(&copy, graph, &empty, 1, host, x, 16, cudaMemcpyDeviceToHost));
  cudaHostNodeParams call = {print, host};
  SHOW(cudaGraphAddHostNode(&report, graph, &copy, 1, &call));
  size_t count;
  SHOW(cudaGraphGetNodes(graph, nullptr, &count)), VALUE(count);
  SHOW(cudaGraphGetRootNodes(graph, nullptr, &count)), VALUE(count);

  cudaGraphExec_t exec;
  n = 7;  // the node has its own copy
  SHOW(cudaGraphInstantiate(&exec, graph));
  cudaGraphLaunch(exec, 0);
  SHOW(cudaStreamSynchronize(0));
  launch.blockDim = 4;
  SHOW(cudaGraphExecKernelNodeSetParams(exec, kernel, &launch));
  cudaGraphLaunch(exec, 0);
  SHOW(cudaStreamSynchronize(0));
  SHOW(cudaGraphExecDestroy(exec));
  SHOW(cudaGraphDestroy(graph));
}
