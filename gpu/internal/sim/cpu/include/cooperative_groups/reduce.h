#pragma once

#include "scan.h"

namespace cooperative_groups {

template <class __G, class __T, class __Op> __GPUNB __T reduce(const __G &group, __T v, __Op op) {
  return group.shfl(cooperative_groups::inclusive_scan(group, v, op), group.size() - 1);
}

template <class __G, class __A, class __T, class __Op> __GPUNB void reduce_update_async(const __G &group, __A &&total, __T v, __Op op) {
  v = cooperative_groups::reduce(group, v, op);
  if (group.thread_rank() == 0) op.__update(total, v);
}

}
