// Cooperative groups: the block, its tiles, the threads that are together in a branch, and the grid.
#pragma once

namespace cooperative_groups {

class thread_group {
 protected:
  unsigned __mask;  // of the group's lanes; 0 for a wider group
  unsigned __index, __groups;
  unsigned __wide;  // the threads of a tile that is wider than a warp; else 0

 public:
  __GPUNB explicit thread_group(unsigned mask, unsigned index = 0, unsigned groups = 1, unsigned wide = 0)
      : __mask(mask), __index(index), __groups(groups), __wide(wide) {}
  __GPUNB unsigned __lanes() const { return __mask; }
  __GPUNB unsigned size() const { return __mask ? __popc(__mask) : __wide ? __wide : blockDim.x * blockDim.y * blockDim.z; }
  __GPUNB unsigned num_threads() const { return size(); }
  __GPUNB unsigned thread_rank() const { return __mask ? __popc(__mask & ((1u << __gpunb::__lane()) - 1)) : __gpunb_thread() & (__wide - 1); }
  __GPUNB void sync(unsigned line = __builtin_LINE()) const { __mask ? __syncwarp(__mask) : __wide ? (void)__gpunb_tile(__wide, 0, 0) : __syncthreads(~line); }
};

// Where arriving and waiting are apart, the wait does both.
#define __GPUNB_SPLIT_BARRIER \
  struct arrival_token {}; \
  __GPUNB static arrival_token barrier_arrive() { return {}; } \
  __GPUNB static void barrier_wait(arrival_token &&, unsigned line = __builtin_LINE()) { sync(line); }

class thread_block : public thread_group {
 public:
  __GPUNB thread_block() : thread_group(0) {}
  __GPUNB static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  __GPUNB static unsigned num_threads() { return size(); }
  __GPUNB static unsigned thread_rank() { return __gpunb_thread(); }
  __GPUNB static void sync(unsigned line = __builtin_LINE()) { __syncthreads(~line); }
  __GPUNB static dim3 group_index() { return blockIdx; }
  __GPUNB static dim3 thread_index() { return threadIdx; }
  __GPUNB static dim3 group_dim() { return blockDim; }
  __GPUNB static dim3 dim_threads() { return blockDim; }
  __GPUNB_SPLIT_BARRIER
};

// __shuffled passes a value through a shuffle, word by word.
template <class __T, class __F> __GPUNB __T __shuffled(__T v, __F fetch) {
  struct { unsigned long words[(sizeof v + 7) / 8]; } parts = {};
  memcpy(&parts, &v, sizeof v);
  for (unsigned long &word : parts.words) word = fetch(word);
  memcpy(&v, &parts, sizeof v);
  return v;
}
#define __GPUNB_SHUFFLED(v, ...) __shuffled(v, [&](unsigned long word) __attribute__((always_inline)) { return __VA_ARGS__; })

// __lanes_group is any group within one warp. Ranks count only the group's own lanes.
class __lanes_group : public thread_group {
  __GPUNB unsigned __ranks(unsigned lanes) const {
    unsigned ranks = 0, n = 0;
    for (unsigned rest = __mask; rest; rest &= rest - 1) ranks |= (unsigned)((lanes & rest & -rest) != 0) << n++;
    return ranks;
  }

 public:
  using thread_group::thread_group;
  __GPUNB unsigned meta_group_rank() const { return __index; }
  __GPUNB unsigned meta_group_size() const { return __groups; }
  template <class __T> __GPUNB __T shfl(__T v, unsigned rank) const {
    unsigned lane = __fns(__mask, 0, rank % size() + 1);
    return __GPUNB_SHUFFLED(v, __gpunb::__fetch(__mask, word, lane));
  }
  template <class __T> __GPUNB __T shfl_down(__T v, unsigned n) const { return shfl(v, thread_rank() + (thread_rank() + n < size() ? n : 0)); }
  template <class __T> __GPUNB __T shfl_up(__T v, unsigned n) const { return shfl(v, thread_rank() - (thread_rank() >= n ? n : 0)); }
  template <class __T> __GPUNB __T shfl_xor(__T v, unsigned n) const { return shfl(v, thread_rank() ^ n); }
  __GPUNB int any(int vote) const { return __any_sync(__mask, vote); }
  __GPUNB int all(int vote) const { return __all_sync(__mask, vote); }
  __GPUNB unsigned ballot(int vote) const { return __ranks(__ballot_sync(__mask, vote)); }
  template <class __T> __GPUNB unsigned match_any(__T v) const { return __ranks(__match_any_sync(__mask, v)); }
  template <class __T> __GPUNB unsigned match_all(__T v, int &same) const { return __ranks(__match_all_sync(__mask, v, &same)); }
};

class coalesced_group : public __lanes_group {
 public:
  using __lanes_group::__lanes_group;
};

__GPUNB coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
  if (size == 0 || size > 32 || size & (size - 1)) __gpunb_assert("a tile has 1, 2, 4, 8, 16 or 32 threads");
  unsigned rank = parent.thread_rank(), first = rank & -size, mask = 0, n = 0;
  if (!parent.__lanes()) mask = ~0u >> (32 - size) << first % 32;
  for (unsigned rest = parent.__lanes(); rest; rest &= rest - 1, n++) mask |= n - first < size ? rest & -rest : 0;
  return coalesced_group(mask, rank / size, (parent.size() + size - 1) / size);
}

// __warps_group is a tile of several warps.
class __warps_group : public thread_group {
 public:
  using thread_group::thread_group;
  __GPUNB unsigned meta_group_rank() const { return __index; }
  __GPUNB unsigned meta_group_size() const { return __groups; }
  template <class __T> __GPUNB __T shfl(__T v, unsigned rank) const { return __GPUNB_SHUFFLED(v, __gpunb_tile(__wide, word, rank)); }
  template <class __T> __GPUNB __T shfl_up(__T v, unsigned n) const { return shfl(v, thread_rank() - (thread_rank() >= n ? n : 0)); }
  __GPUNB int any(int vote) const { return __any_sync(~0u, shfl(__any_sync(~0u, vote), 32 * __gpunb::__lane())); }
  __GPUNB int all(int vote) const { return !any(!vote); }
};

template <bool __Wide> struct __tile : __lanes_group {
  __GPUNB __tile(const thread_group &parent, unsigned size) : __lanes_group(tiled_partition(parent, size)) {}
};
template <> struct __tile<true> : __warps_group {
  __GPUNB __tile(const thread_group &parent, unsigned size) : __warps_group(0, parent.thread_rank() / size, (parent.size() + size - 1) / size, size) {}
};

template <unsigned __Size, class __Parent = void> class thread_block_tile : public __tile<(__Size > 32)> {
  static_assert(__Size > 0 && __Size <= 1024 && !(__Size & (__Size - 1)), "a tile's size is a power of two, up to 1024");

 public:
  __GPUNB thread_block_tile(const thread_group &parent, unsigned) : __tile<(__Size > 32)>(parent, __Size) {}
  template <class __Other> __GPUNB thread_block_tile(const thread_block_tile<__Size, __Other> &tile) : __tile<(__Size > 32)>(tile) {}
  __GPUNB static constexpr unsigned size() { return __Size; }
  __GPUNB static constexpr unsigned num_threads() { return __Size; }
  __GPUNB static unsigned thread_rank() { return __gpunb_thread() % __Size; }
};

class grid_group {
 public:
  __GPUNB static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
  __GPUNB static unsigned long long block_rank() { return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  __GPUNB static unsigned long long size() { return num_blocks() * thread_block::size(); }
  __GPUNB static unsigned long long num_threads() { return size(); }
  __GPUNB static unsigned long long thread_rank() { return block_rank() * thread_block::size() + __gpunb_thread(); }
  __GPUNB static dim3 block_index() { return blockIdx; }
  __GPUNB static dim3 dim_blocks() { return gridDim; }
  __GPUNB static dim3 group_dim() { return gridDim; }
  __GPUNB static dim3 dim_threads() { return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z}; }
  __GPUNB static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z};
  }
#ifdef __GPUNB_PROGRAM
  __GPUNB static bool is_valid() { return true; }
  __GPUNB static void sync(unsigned line = __builtin_LINE()) { __gpunb_grid_barrier(~line); }
  __GPUNB_SPLIT_BARRIER
#else
  __GPUNB static bool is_valid() { return false; }
  template <bool __Supported = false> static void sync(unsigned = 0) {
    static_assert(__Supported, "grid-wide synchronisation needs cudaLaunchCooperativeKernel, in a program with a main: for a launch from Go, split the kernel in two at this point");
  }
#endif
};

__GPUNB thread_block this_thread_block() { return {}; }
template <unsigned __Threads = 1024> struct block_tile_memory { char __unused; };  // the runner needs none
template <unsigned __Threads> __GPUNB thread_block this_thread_block(block_tile_memory<__Threads> &) { return {}; }
__GPUNB grid_group this_grid() { return {}; }
__GPUNB coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
template <unsigned __Size, class __Parent> __GPUNB thread_block_tile<__Size, __Parent> tiled_partition(const __Parent &parent) {
  return thread_block_tile<__Size, __Parent>(parent, __Size);
}
__GPUNB thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }
template <class __T> __GPUNB coalesced_group labeled_partition(const __lanes_group &parent, __T label) {
  return coalesced_group(__match_any_sync(parent.__lanes(), (unsigned long)label));
}
__GPUNB coalesced_group binary_partition(const __lanes_group &parent, bool side) { return labeled_partition(parent, side); }

template <class __G> __GPUNB void sync(const __G &group, unsigned line = __builtin_LINE()) { group.sync(line); }
template <class __G> __GPUNB auto thread_rank(const __G &group) { return group.thread_rank(); }
template <class __G> __GPUNB auto group_size(const __G &group) { return group.size(); }

template <class __G, class __F, class... __A> __GPUNB void invoke_one(const __G &group, __F &&f, __A &&...arguments) {
  if (group.thread_rank() == 0) f(arguments...);
}
template <class __G, class __F, class... __A> __GPUNB auto invoke_one_broadcast(const __G &group, __F &&f, __A &&...arguments) {
  return group.shfl(group.thread_rank() == 0 ? f(arguments...) : decltype(f(arguments...)){}, 0);
}

}
