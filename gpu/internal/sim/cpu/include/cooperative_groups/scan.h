#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define __GPUNB_FUNCTOR(name, ...) template <class __T> struct name { __GPUNB __T operator()(__T a, __T b) const { return __VA_ARGS__; } };
__GPUNB_FUNCTOR(plus, a + b) __GPUNB_FUNCTOR(less, b < a ? b : a) __GPUNB_FUNCTOR(greater, a < b ? b : a)
__GPUNB_FUNCTOR(bit_and, a & b) __GPUNB_FUNCTOR(bit_or, a | b) __GPUNB_FUNCTOR(bit_xor, a ^ b)

template <class __T, class __Op = plus<__T>> __GPUNB __T inclusive_scan(const __lanes_group &group, __T v, __Op op = {}) {
  for (unsigned n = 1; n < group.size(); n *= 2) {
    __T below = group.shfl_up(v, n);
    if (group.thread_rank() >= n) v = op(below, v);
  }
  return v;
}

template <class __T, class __Op = plus<__T>> __GPUNB __T exclusive_scan(const __lanes_group &group, __T v, __Op op = {}) {
  v = group.shfl_up(inclusive_scan(group, v, op), 1);
  return group.thread_rank() ? v : __T{};
}

}
