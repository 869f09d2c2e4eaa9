// Shuffles, votes, matches and reductions among the lanes of a warp.
#pragma once

extern "C" unsigned long __gpunb_warp(unsigned op, unsigned mask, unsigned long value, unsigned source);
extern "C" unsigned __gpunb_active_lanes();

namespace __gpunb {
enum __op { __sync, __shuffle, __vote, __match, __add, __min, __max, __umin, __umax, __and, __or, __xor };
__GPUNB int __lane() { return __gpunb_thread() % 32; }
template <class __T> __GPUNB __T __fetch(unsigned mask, __T v, int lane) { return __from_word<__T>(__gpunb_warp(__shuffle, mask, __to_word(v), lane)); }
}

__GPUNB unsigned __activemask() { return __gpunb_active_lanes(); }
__GPUNB void __syncwarp(unsigned mask = ~0u) { __gpunb_warp(__gpunb::__sync, mask, 0, 0); }
__GPUNB unsigned __ballot_sync(unsigned mask, int vote) { return __gpunb_warp(__gpunb::__vote, mask, vote != 0, 0); }
__GPUNB int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
__GPUNB int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
__GPUNB int __uni_sync(unsigned mask, int vote) { return !__any_sync(mask, vote) || __all_sync(mask, vote); }

// A lane whose source lies outside its group of width lanes keeps its own value.
#define __GPUNB_SHUFFLE(T, name, N, ...) \
  __GPUNB T name##_sync(unsigned mask, T v, N n, int width = 32) { \
    int lane = __gpunb::__lane(), first = lane & -width, by = n & 31; \
    return __gpunb::__fetch(mask, v, __VA_ARGS__); \
  } \
  __GPUNB T name(T v, N n, int width = 32) { return name##_sync(__activemask(), v, n, width); }
#define __GPUNB_SHUFFLES(T) \
  __GPUNB_SHUFFLE(T, __shfl, int, first + (by & (width - 1))) \
  __GPUNB_SHUFFLE(T, __shfl_up, unsigned, lane - by >= first ? lane - by : lane) \
  __GPUNB_SHUFFLE(T, __shfl_down, unsigned, lane + by < first + width ? lane + by : lane) \
  __GPUNB_SHUFFLE(T, __shfl_xor, int, (lane ^ by) < first + width ? lane ^ by : lane)
#define __GPUNB_LANES(T) \
  __GPUNB_SHUFFLES(T) \
  __GPUNB unsigned __match_any_sync(unsigned mask, T v) { return __gpunb_warp(__gpunb::__match, mask, __gpunb::__to_word(v), 0); } \
  __GPUNB unsigned __match_all_sync(unsigned mask, T v, int *same) { \
    unsigned equal = __match_any_sync(mask, v); \
    return (*same = equal == __ballot_sync(mask, 1)) ? mask : 0; \
  }
__GPUNB_LANES(int) __GPUNB_LANES(unsigned) __GPUNB_LANES(long) __GPUNB_LANES(unsigned long)
__GPUNB_LANES(long long) __GPUNB_LANES(unsigned long long) __GPUNB_LANES(float) __GPUNB_LANES(double)

// The forms without a mask, from books written before 2017.
__GPUNB unsigned __ballot(int vote) { return __ballot_sync(__activemask(), vote); }
__GPUNB int __any(int vote) { return __any_sync(__activemask(), vote); }
__GPUNB int __all(int vote) { return __all_sync(__activemask(), vote); }

#define __GPUNB_REDUCE(T, name, op) \
  __GPUNB T __reduce_##name##_sync(unsigned mask, T v) { return __gpunb_warp(__gpunb::op, mask, (unsigned)v, 0); }
__GPUNB_REDUCE(int, add, __add) __GPUNB_REDUCE(int, min, __min) __GPUNB_REDUCE(int, max, __max)
__GPUNB_REDUCE(unsigned, add, __add) __GPUNB_REDUCE(unsigned, min, __umin) __GPUNB_REDUCE(unsigned, max, __umax)
__GPUNB_REDUCE(unsigned, and, __and) __GPUNB_REDUCE(unsigned, or, __or) __GPUNB_REDUCE(unsigned, xor, __xor)
