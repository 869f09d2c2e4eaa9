// Each kernel must take effect once, however often counting runs it.
#include <cstdio>

__device__ int launches;
__constant__ int stride;

__global__ void gather(float *out, const float *const *in, int *mapped) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] += (*in)[i * stride]; // FINDING
  if (i == 0) printf("launch %d, %d\n", ++launches, ++*mapped);
}

int main() {
  const int n = 1 << 20, apart = 32;
  float *out, *in, **pointer, one = 1, sum;
  int *mapped;
  cudaMalloc(&out, n * sizeof(float));
  cudaMalloc(&in, n * apart * sizeof(float));
  cudaMalloc(&pointer, sizeof in);
  cudaMallocHost(&mapped, sizeof(int));
  *mapped = 10;
  cudaMemset(out, 0, n * sizeof(float));
  cudaMemcpy(in, &one, sizeof one, cudaMemcpyHostToDevice);
  cudaMemcpy(pointer, &in, sizeof in, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(stride, &apart, sizeof apart);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int i = 0; i < 2; i++) gather<<<n / 256, 256, 0, stream>>>(out, pointer, mapped);
  cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
  printf("%g\n", sum);

  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  gather<<<1, 1, 0, stream>>>(out, pointer, mapped);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&exec, graph, 0);
  cudaGraphLaunch(exec, stream);
  return cudaDeviceSynchronize();
}
