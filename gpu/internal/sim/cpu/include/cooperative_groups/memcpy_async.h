#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

// The copy is made at once, each thread taking its share; wait is then a barrier.
template <class __G, class __T> __GPUNB void memcpy_async(const __G &group, __T *to, const __T *from, size_t bytes) {
  for (size_t i = group.thread_rank(); i < bytes / sizeof(__T); i += group.size()) to[i] = from[i];
}

template <class __G> __GPUNB void wait(const __G &group, unsigned line = __builtin_LINE()) { group.sync(line); }

}
