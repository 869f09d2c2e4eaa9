// Kernels that wait for their grid or their tile. Only a whole program has grid_group::sync, so these call what it calls.
#include <cooperative_groups.h>
#include <cuda/barrier>
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define N (gridDim.x * blockDim.x)

// Each turn moves x along by one. The last warp leaves at once, and the others keep a total on their stacks and one in shared memory.
// Blocks differ in their other barriers.
__global__ void rotate(int *x, int turns) {
  __shared__ int kept[128];
  if (threadIdx.x >= 96) return;
  int i = blockIdx.x * 96 + threadIdx.x, n = gridDim.x * 96, seen = 0;
  x[i] = i, kept[threadIdx.x] = 0;
  for (int turn = 0; turn < turns; turn++) {
    __gpunb_grid_barrier(1);
    int next = x[(i + 1) % n];
    seen += next, kept[95 - threadIdx.x] += next;
    if (blockIdx.x == 0) __syncthreads();
    __gpunb_grid_barrier(2);
    x[i] = next;
  }
  x[i] += seen - kept[95 - threadIdx.x];
}

__global__ void oneBarrierShort(int *x) {
  x[I] = I;
  __gpunb_grid_barrier(1);
  if (threadIdx.x == 0) x[I] = x[(I + blockDim.x) % N] + 1;
}

__global__ void blockLeaves(int *x) {
  if (blockIdx.x != 1) __gpunb_grid_barrier(1);
}

__global__ void otherTile(int *x) {
  __shared__ int s[128];
  auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
  tile.sync();
  s[threadIdx.x] = 1;
  x[I] = s[threadIdx.x ^ 64];
}

__global__ void arrivesOnly(int *x) {
  __shared__ cuda::barrier<cuda::thread_scope_block> filled;
  __shared__ int s[128];
  if (threadIdx.x == 0) init(&filled, 128);
  __syncthreads();
  s[threadIdx.x] = 1;
  filled.arrive();
  x[I] = s[127 - threadIdx.x];
}
