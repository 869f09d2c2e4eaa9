#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define __GPUNB_FUNCTOR(name, fetch, ...) \
  template <class __T> struct name { \
    __GPUNB __T operator()(__T a, __T b) const { return __VA_ARGS__; } \
    template <class __A> __GPUNB void __update(__A &total, __T v) const { total.fetch(v, {}); } \
  };
__GPUNB_FUNCTOR(plus, fetch_add, a + b) __GPUNB_FUNCTOR(less, fetch_min, b < a ? b : a) __GPUNB_FUNCTOR(greater, fetch_max, a < b ? b : a)
__GPUNB_FUNCTOR(bit_and, fetch_and, a & b) __GPUNB_FUNCTOR(bit_or, fetch_or, a | b) __GPUNB_FUNCTOR(bit_xor, fetch_xor, a ^ b)

template <class __G, class __T, class __Op = plus<__T>> __GPUNB __T inclusive_scan(const __G &group, __T v, __Op op = {}) {
  for (unsigned n = 1; n < group.size(); n *= 2) {
    __T below = group.shfl_up(v, n);
    if (group.thread_rank() >= n) v = op(below, v);
  }
  return v;
}

template <class __G, class __T, class __Op = plus<__T>> __GPUNB __T exclusive_scan(const __G &group, __T v, __Op op = {}) {
  v = group.shfl_up(cooperative_groups::inclusive_scan(group, v, op), 1);
  return group.thread_rank() ? v : __T{};
}

}
