// Asynchronous copies, which are made at once.
#pragma once

namespace __gpunb {
// __share copies one thread's share of a group's copy.
template <class __G> __GPUNB void __share(const __G &group, void *to, const void *from, size_t bytes) {
  if (((size_t)to | (size_t)from | bytes) % 4) {
    for (size_t i = group.thread_rank(); i < bytes; i += group.size()) ((char *)to)[i] = ((const char *)from)[i];
  } else {
    for (size_t i = group.thread_rank(); i < bytes / 4; i += group.size()) ((int *)to)[i] = ((const int *)from)[i];
  }
}
}

namespace cuda {
template <size_t __Alignment> struct aligned_size_t {
  static constexpr size_t align = __Alignment;
  size_t value;
  __GPUNB constexpr explicit aligned_size_t(size_t bytes) : value(bytes) {}
  __GPUNB constexpr operator size_t() const { return value; }
};

// The last argument is a barrier or a pipeline.
template <class __S> __GPUNB void memcpy_async(void *to, const void *from, size_t bytes, __S &) { ::memcpy(to, from, bytes); }
template <class __G, class __S> __GPUNB void memcpy_async(const __G &group, void *to, const void *from, size_t bytes, __S &) {
  __gpunb::__share(group, to, from, bytes);
}
}
