#pragma once

#include "scan.h"

namespace cooperative_groups {

template <class __T, class __Op> __GPUNB __T reduce(const __lanes_group &group, __T v, __Op op) {
  return group.shfl(inclusive_scan(group, v, op), group.size() - 1);
}

}
