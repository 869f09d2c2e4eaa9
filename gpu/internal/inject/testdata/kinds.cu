// A call of each kind, and no race. A comment that starts with = says what the log must have for its line.
#include <cstdio>
#include <nvtx3/nvToolsExt.h>
#include <thread>

__constant__ float factor;

namespace lesson {
template <class T> __global__ void scale(const T *in, T *out, int rounds) {
  T x = in[threadIdx.x];
  for (int i = 0; i < rounds; i++) x = x * factor + 1;
  out[threadIdx.x] = x;
}
} // namespace lesson

extern "C" __global__ void plain(float *x) { x[threadIdx.x] = 0; }

int main() {
  const int n = 256, bytes = n * sizeof(float);
  float *a, *b, *rows, *pooled, *pinned, pageable[n] = {}, half = 0.5f;
  size_t pitch;
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaMalloc(&a, bytes), cudaMalloc(&b, bytes); // = other other
  cudaMallocPitch(&rows, &pitch, 64, 16);
  cudaMallocHost(&pinned, bytes); // = other
  cudaStreamCreate(&first), cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreate(&done);
  cudaFree(nullptr); // = other

  nvtxRangePushA("inputs"); // = range inputs
  cudaMemcpyToSymbol(factor, &half, sizeof half); // = blocking pageable upload symbol
  cudaMemcpy(a, pageable, bytes, cudaMemcpyDefault); // = blocking pageable upload
  cudaMemcpy(b, a, bytes, cudaMemcpyDeviceToDevice); // = device copy
  cudaMemcpy(pinned, pageable, bytes, cudaMemcpyHostToHost);
  cudaMemset(b, 0, bytes); // = memset
  cudaMemcpy2DAsync(rows, pitch, pinned, 64, 64, 16, cudaMemcpyHostToDevice, first); // = upload rows rows
  nvtxRangePop();

  lesson::scale<<<1, n, 0, first>>>(a, b, 1 << 22); // = scale<float>
  cudaEventRecord(done, first); // = record
  cudaStreamWaitEvent(second, done); // = wait
  cudaMemcpyAsync(pinned, b, bytes, cudaMemcpyDeviceToHost, second); // = download non-blocking
  while (cudaEventQuery(done) == cudaErrorNotReady) {} // = poll sync-event
  cudaLaunchHostFunc(second, [](void *) {}, nullptr); // = callback non-blocking
  cudaStreamSynchronize(second); // = sync-stream
  std::thread([&] {
    cudaMallocAsync(&pooled, bytes, cudaStreamPerThread); // = other
    plain<<<1, n, 0, cudaStreamPerThread>>>(pooled); // = plain
    cudaFreeAsync(pooled, cudaStreamPerThread); // = other
    cudaStreamSynchronize(cudaStreamPerThread); // = sync-stream
  }).join();

  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(a, 0, bytes, first); // = other
  cudaEventRecord(done, first), cudaStreamWaitEvent(second, done); // = other other
  plain<<<1, n, 0, second>>>(a); // = other
  cudaEventRecord(done, second), cudaStreamWaitEvent(first, done);
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiateWithFlags(&exec, graph, 0);
  cudaGraphLaunch(exec, first); // = replay memset plain
  plain<<<1, n, 0, second>>>(b); // = plain non-blocking
  cudaDeviceSynchronize(); // = sync

  plain<<<1, 4096>>>(a); // = other
  cudaGetLastError();
  if (cudaMalloc(&pooled, size_t(1) << 50) != cudaSuccess) puts("too much"); // = other
  plain<<<1, 2048>>>(a); // = other unread
  cudaFree(a); // = free
  cudaFreeHost(pinned); // = free
}
