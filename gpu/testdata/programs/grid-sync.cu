// A grid that synchronises keeps each thread's variables and each block's shared memory.
#include <cooperative_groups.h>
#include "show.h"
namespace cg = cooperative_groups;

__global__ void rotate(int *ring, int turns) {
  __shared__ int mine[96];
  extern __shared__ int count[];
  cg::grid_group grid = cg::this_grid();
  int i = grid.thread_rank(), n = grid.size(), sum = 0;
  mine[threadIdx.x] = ring[i] = i, count[threadIdx.x] = 0;
  for (int turn = 0; turn < turns; turn++) {
    grid.sync();
    int next = ring[(i + 101) % n];
    sum += next, count[threadIdx.x] += blockIdx.x;
    cg::sync(grid);
    ring[i] = next;
  }
  __syncthreads();
  ring[i] = 1000 * sum + mine[95 - threadIdx.x] + count[0] * grid.is_valid();
}

int main() {
  int *ring, turns = 5;
  void *arguments[] = {&ring, &turns};
  cudaMalloc(&ring, 20 * 96 * sizeof(int));
  SHOW(cudaLaunchCooperativeKernel((void *)rotate, 20, 96, arguments, 96 * sizeof(int)));
  list("first", ring, 4), list("last", ring + 20 * 96 - 4, 4);
  SHOW(cudaLaunchCooperativeKernel((void *)rotate, 100000, 96, arguments, 96 * sizeof(int)));
  SHOW(cudaDeviceSynchronize());
}
