#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

// run shuffles 1 8x8 l64 L512
__global__ void shuffles(const unsigned long long *in, unsigned long long *out) {
  int t = threadIdx.y * 8 + threadIdx.x;
  unsigned long long v = in[t];
  out += 8 * t;
  out[0] = __shfl_sync(~0u, v, t * 7, 16), out[1] = __shfl_up_sync(~0u, v, 3, 8), out[2] = __shfl_down_sync(~0u, v, 5, 8);
  out[3] = __shfl_xor_sync(~0u, v, 9, 8), out[4] = __shfl_sync(~0u, (int)v, -1), out[5] = __shfl_down_sync(~0u, (short)v, 31);
  if (t % 2) out[6] = __shfl_xor_sync(0xaaaaaaaa, v, 2);
  else out[7] = __shfl_xor_sync(0x55555555, v, 4);
}

// run votes 1 80 i80%4 U640
__global__ void votes(const int *in, unsigned *out) {
  int v = in[threadIdx.x], same;
  unsigned all = threadIdx.x < 64 ? ~0u : 0xffff;
  out += 8 * threadIdx.x;
  out[0] = __ballot_sync(all, v & 1), out[1] = __any_sync(all, v == 3) + 2 * __all_sync(all, v < 3);
  out[2] = __match_any_sync(all, v), out[3] = __match_all_sync(all, v / 4, &same), out[4] = same;
  out[5] = __syncthreads_count(v == 2), out[6] = __syncthreads_and(v < 4) + 2 * __syncthreads_or(v > 4);
  out[7] = __reduce_add_sync(all, v) + 256 * __reduce_min_sync(all, v - 2);
}

// run aggregated 4 96 i384%100 I2
__global__ void aggregated(const int *in, int *out) {
  if (in[blockIdx.x * blockDim.x + threadIdx.x] < 40) {
    unsigned active = __activemask(), lane = threadIdx.x % 32;
    int leader = __ffs(active) - 1, first;
    if (lane == leader) first = atomicAdd(out, __popc(active));
    atomicAdd(out + 1, __shfl_sync(active, first, leader) + __popc(active & ((1u << lane) - 1)));
  }
}

__device__ int groupSum(cg::thread_group g, int *scratch, int v) {
  int rank = g.thread_rank();
  for (int i = g.size() / 2; i > 0; i /= 2) {
    scratch[rank] = v;
    g.sync();
    if (rank < i) v += scratch[rank + i];
    g.sync();
  }
  return v;
}

// run groups 2 64+256 i128%100 I18
__global__ void groups(const int *in, int *out) {
  extern __shared__ int scratch[];
  cg::thread_block block = cg::this_thread_block();
  int v = in[cg::this_grid().thread_rank()], whole = groupSum(block, scratch, v);
  if (block.thread_rank() == 0) out[16 + block.group_index().x] = whole;
  cg::sync(block);
  cg::thread_group tile = cg::tiled_partition(block, 8);
  v = groupSum(tile, scratch + (block.thread_rank() & ~7), v);
  if (tile.thread_rank() == 0) out[blockIdx.x * 8 + threadIdx.x / 8] = v;
}

// run tiles 1 64 i64%100 I512
__global__ void tiles(const int *in, int *out) {
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto tile = cg::tiled_partition<4>(warp);
  int v = in[threadIdx.x];
  out += 8 * threadIdx.x;
  out[0] = cg::reduce(warp, v, cg::plus<int>()), out[1] = cg::reduce(tile, v, cg::greater<int>());
  out[2] = cg::inclusive_scan(warp, v), out[3] = cg::exclusive_scan(tile, v);
  out[4] = tile.shfl_down(v, 1) + tile.shfl_up(v, 2) + tile.shfl_xor(v, 3) + tile.shfl(v, 2), out[5] = tile.ballot(v & 1);
  out[6] = warp.meta_group_rank() * 1000 + tile.meta_group_rank() * 10 + tile.meta_group_size();
  auto side = cg::binary_partition(warp, v < 50);
  out[7] = side.size() * 100 + side.thread_rank() + 10000 * side.shfl(v, 0);
}

// run histogram 4 128 b3000 U256 3000
__global__ void histogram(const unsigned char *data, unsigned *bins, long n) {
  __shared__ unsigned own[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) own[i] = 0;
  __syncthreads();
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[data[i]], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += blockDim.x) atomicAdd(&bins[i], own[i]);
}

// run atomics 3 100 i300 I8 U2 L2 D1
__global__ void atomics(const int *in, int *s, unsigned *u, unsigned long long *l, double *d) {
  int v = in[blockIdx.x * blockDim.x + threadIdx.x];
  atomicAdd(s, v), atomicSub(s + 1, v), atomicMin(s + 2, v), atomicMax(s + 3, v), atomicOr(s + 4, v & 0x1111), atomicXor(s + 5, v);
  atomicExch(s + 6, 7), atomicCAS(s + 7, 0, 9), atomicInc(u, 17), atomicDec(u + 1, 137);
  atomicAdd(l, (unsigned long long)v << 20), atomicMax(l + 1, (unsigned long long)v), atomicAdd(d, v / 1024.0);
}

__device__ void floatMax(float *p, float v) {
  int old = *(int *)p, assumed;
  do {
    assumed = old;
    old = atomicCAS((int *)p, assumed, __float_as_int(fmaxf(v, __int_as_float(assumed))));
  } while (assumed != old);
}

// run casMax 2 128 f256 F1
__global__ void casMax(const float *in, float *out) {
  __shared__ float most;
  if (!threadIdx.x) most = -2;
  __syncthreads();
  floatMax(&most, in[blockIdx.x * 128 + threadIdx.x]);
  __syncthreads();
  if (!threadIdx.x) floatMax(out, most);
}

// run locked 2 64 I2
__global__ void locked(int *out) {
  __shared__ int lock, count;
  if (!threadIdx.x) lock = count = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {}
  __threadfence_block();
  count += threadIdx.x;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  if (!threadIdx.x) out[blockIdx.x] = count;
}

// run handOver 1 64 I32
__global__ void handOver(int *out) {
  __shared__ int data[32];
  __shared__ volatile int ready;
  if (!threadIdx.x) ready = 0;
  __syncthreads();
  if (threadIdx.x >= 32) {
    data[threadIdx.x - 32] = threadIdx.x;
    __threadfence_block();
    __syncwarp();
    ready = 1;
  } else {
    while (!ready) {}
    __threadfence_block();
    out[threadIdx.x] = data[31 - threadIdx.x];
  }
}
