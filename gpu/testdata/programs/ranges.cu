// Marks for profilers change nothing.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include "show.h"

__global__ void fill(int *x) { x[threadIdx.x] = threadIdx.x; }

int main() {
  int *x;
  cudaMalloc(&x, 16);
  SHOW(cudaProfilerStart());
  nvtxRangeId_t all = nvtxRangeStartA("all");
  nvtxRangePushA("outer");
  nvtxEventAttributes_t inner = {};
  inner.version = NVTX_VERSION, inner.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  inner.colorType = NVTX_COLOR_ARGB, inner.color = 0xff00ff00;
  inner.messageType = NVTX_MESSAGE_TYPE_ASCII, inner.message.ascii = "inner";
  nvtxRangePushEx(&inner);
  fill<<<1, 4>>>(x);
  nvtxRangePop();
  nvtxMarkA("launched");
  nvtxRangePush("download");
  list("x", x, 4);
  nvtxRangePop(), nvtxRangePop(), nvtxRangePop();  // one too many
  nvtxRangeEnd(all);
  SHOW(cudaProfilerStop());
}
