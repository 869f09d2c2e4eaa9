// libcu++'s atomics, barriers and pipelines.
#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/std/atomic>
#include <cuda_pipeline.h>
#include "show.h"
namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ cuda::atomic<int, cuda::thread_scope_device> lock;
__device__ cuda::std::atomic<unsigned long long> tickets;

__global__ void atomics(int *out, float *sum, unsigned char *bytes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  cuda::atomic_ref<int, cuda::thread_scope_device> total(out[0]), most(out[1]), bits(out[2]);
  total += i, total.fetch_sub(1, cuda::memory_order_relaxed), most.fetch_max(i * 7 % 100), bits |= 1 << i % 9;
  cuda::atomic_ref<float>(*sum).fetch_add(0.5f);
  cuda::atomic_ref<unsigned char>(bytes[i % 2]).fetch_add(1 + i % 2);
  if (++tickets == gridDim.x * blockDim.x) out[3] = 1;
  if (threadIdx.x % 8) return;
  for (int open = 0; !lock.compare_exchange_weak(open, 1, cuda::std::memory_order_acquire);) open = 0;
  out[4] += 2;
  lock.store(0, cuda::std::memory_order_release);
}

// The last warp produces what the first consumes, and the one between them leaves.
__global__ void handOver(int *out) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Barrier full, empty;
  __shared__ int slot[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32, sum = 0;
  if (threadIdx.x == 0) init(&full, 96), init(&empty, 64);
  __syncthreads();
  if (warp == 1) return full.arrive_and_drop();
  for (int turn = 1; turn <= 4; turn++) {
    if (warp == 2) {
      slot[lane] = turn * lane;
      (void)full.arrive();
      empty.arrive_and_wait();
    } else {
      full.wait(full.arrive());
      sum = 10 * sum + slot[31 - lane];
      (void)empty.arrive();
    }
  }
  if (threadIdx.x >= 28 && warp == 0) out[lane - 28] = sum;
}

__global__ void staged(int *out, const int *in) {
  __shared__ int tiles[2][64], extra[64], own[64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ Barrier copied;
  auto block = cg::this_thread_block();
  int t = threadIdx.x, sum = 0;
  if (t == 0) init(&copied, 64);
  auto pipe = cuda::make_pipeline(block, &state);
  for (int used = 0, fetched = 0; used < 5; used++) {
    for (; fetched < 5 && fetched < used + 2; fetched++) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % 2], in + 64 * fetched, sizeof tiles[0], pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    sum += tiles[used % 2][63 - t];
    pipe.consumer_release();
  }
  block.sync();
  cuda::memcpy_async(block, extra, in, cuda::aligned_size_t<4>(sizeof extra), copied);
  copied.arrive_and_wait();
  auto mine = cuda::make_pipeline();
  mine.producer_acquire(), cuda::memcpy_async(own + t, in + t + 1, sizeof(int), mine), mine.producer_commit();
  cuda::pipeline_consumer_wait_prior<0>(mine);
  sum += 1000 * extra[63 - t] + 100000 * own[t];
  __pipeline_memcpy_async(own + t, in + t + 2, sizeof(int)), __pipeline_commit(), __pipeline_wait_prior(0);
  if (t < 4) out[t] = sum + 1000000 * own[t];
}

int main() {
  int *x, *in, host[320];
  float sum;
  for (int i = 0; i < 320; i++) host[i] = i;
  cudaMalloc(&x, 32), cudaMemset(x, 0, 32), cudaMalloc(&in, sizeof host), cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  atomics<<<3, 64>>>(x, (float *)x + 6, (unsigned char *)(x + 5)), list("atomics", x, 6);
  cudaMemcpy(&sum, x + 6, 4, cudaMemcpyDeviceToHost), VALUE(sum);
  handOver<<<1, 96>>>(x), list("handed over", x, 4);
  staged<<<1, 64>>>(x, in), list("staged", x, 4);
  cuda::atomic<int> onHost(5);
  VALUE(onHost++), VALUE(onHost.exchange(9)), VALUE(onHost.fetch_min(3)), VALUE(onHost.load());
}
