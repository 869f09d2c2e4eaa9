#pragma once

#include "../cooperative_groups.h"
#include "../gpunb/async.h"

namespace cooperative_groups {

// The copy is made at once, so a wait is only a barrier.
template <class __G> __GPUNB void memcpy_async(const __G &group, void *to, const void *from, size_t bytes) { __gpunb::__share(group, to, from, bytes); }
template <class __G, class __T> __GPUNB void memcpy_async(const __G &group, __T *to, size_t room, const __T *from, size_t count) {
  __gpunb::__share(group, to, from, min(room, count) * sizeof(__T));
}

template <class __G> __GPUNB void wait(const __G &group, unsigned line = __builtin_LINE()) { group.sync(line); }
template <unsigned __Prior, class __G> __GPUNB void wait_prior(const __G &group, unsigned line = __builtin_LINE()) { group.sync(line); }

}
