// A thread's asynchronous copies, which are made at once.
#pragma once

__GPUNB void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
  memcpy(to, from, bytes - zeros);
  if (zeros) memset((char *)to + bytes - zeros, 0, zeros);
}
__GPUNB void __pipeline_commit() {}
__GPUNB void __pipeline_wait_prior(size_t) {}
