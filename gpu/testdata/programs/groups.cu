// Tiles of several warps, and other collectives of cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include "show.h"
namespace cg = cooperative_groups;

// Each tile goes round a different number of times, which a barrier of the block would not allow.
template <int N> __global__ void wide(int *out) {
  __shared__ int ring[256];
  auto tile = cg::tiled_partition<N>(cg::this_thread_block());
  int t = threadIdx.x, first = t - tile.thread_rank(), v = t;
  for (int turn = 0; turn <= tile.meta_group_rank(); turn++) {
    ring[t] = v;
    tile.sync();
    v = ring[first + (tile.thread_rank() + 33) % N];
    cg::sync(tile);
  }
  auto warp = cg::tiled_partition<32>(tile);
  int results[] = {v, cg::reduce(tile, t, cg::plus<int>()), cg::reduce(tile, v, cg::greater<int>()), cg::exclusive_scan(tile, 2), tile.shfl(v, 40),
                   tile.any(t == 130) + 2 * tile.any(t == 0) + 4 * tile.all(t > 1) + 8 * tile.all(t != 133), (int)tile.meta_group_size(),
                   (int)(10 * warp.meta_group_size() + warp.meta_group_rank())};
  for (int i = 0; t == 170 && i < 8; i++) out[i] = results[i];
}

__global__ void collectives(int *out, const int *in) {
  __shared__ int copy[64];
  auto block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  cg::memcpy_async(block, copy, 64, in, 8);
  cg::memcpy_async(block, copy + 8, in, 8 * sizeof(int));
  cg::wait_prior<0>(block);
  cg::reduce_update_async(warp, cuda::atomic_ref<int, cuda::thread_scope_device>(out[0]), copy[threadIdx.x % 16], cg::plus<int>());
  int ticket = cg::invoke_one_broadcast(warp, [&] { return atomicAdd(out + 1, 1); });
  atomicAdd(out + 2, ticket);
  cg::invoke_one(block, [&](int n) { atomicAdd(out + 3, n); }, 5);
  copy[16 + threadIdx.x / 2] = 3;
  auto token = block.barrier_arrive();
  block.barrier_wait(static_cast<decltype(token) &&>(token));
  atomicAdd(out + 4, copy[47 - threadIdx.x / 2]);
}

int main() {
  int *x, *y;
  cudaMalloc(&x, 32), cudaMalloc(&y, 32), cudaMemset(y, 0, 32);
  wide<64><<<1, 256>>>(x), list("64", x, 8);
  wide<128><<<1, 256>>>(x), list("128", x, 8);
  collectives<<<2, 64>>>(y, x), list("collectives", y, 5);
}
