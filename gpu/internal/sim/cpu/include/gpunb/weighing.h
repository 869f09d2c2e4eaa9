// The runtime of the second build, which is optimised and never run: package weigh reads its
// assembly. What a card does in one instruction becomes a line that starts with __gpunb,
// and has its result last.
#pragma once

__GPUNB unsigned long __gpunb_barrier(unsigned, bool vote) {
  unsigned long votes;
  asm volatile("__gpunb barrier %1, %0" : "=r"(votes) : "r"((int)vote) : "memory");
  return votes;
}
extern "C" __GPUNB unsigned long __gpunb_warp(unsigned op, unsigned, unsigned long value, unsigned) {
  if (op == 0) asm volatile("" ::: "memory");
  else asm volatile("__gpunb shuffle %1, %0" : "=r"(value) : "r"(value));
  return value;
}
__GPUNB void __gpunb_grid_barrier(unsigned site) { __gpunb_barrier(site, false); }
__GPUNB unsigned long __gpunb_tile(unsigned, unsigned long value, unsigned) { return __gpunb_barrier(0, false), __gpunb_warp(1, 0, value, 0); }
__GPUNB void __gpunb_yield() {}
extern "C" __GPUNB unsigned __gpunb_active_lanes() { return gridDim.z; }
__GPUNB unsigned __gpunb_dynamic_size() { return gridDim.z; }
__GPUNB unsigned __gpunb_thread() { return threadIdx.x; }
__GPUNB void __gpunb_returning() {}
__GPUNB void __gpunb_fence() { asm volatile("" ::: "memory"); }
__GPUNB void *__tsan_memmove(void *to, const void *from, size_t n) { return __builtin_memcpy(to, from, n); }
__GPUNB void *__tsan_memset(void *to, int byte, size_t n) { return __builtin_memset(to, byte, n); }

namespace __gpunb {
template <int __N> __GPUNB void __site() { asm volatile("__gpunb site %c0" ::"i"(__N)); }
template <int __N> __GPUNB void __turn() { asm volatile("__gpunb turn %c0" ::"i"(__N)); }
template <int __N> struct __loop {};

template <class __T, int __Ops, int __Special, class __A, class __B> __GPUNB __T __takes(__A a, __B b) {
  __T result;
  asm("__gpunb takes %c3, %c4, %c5, %1, %2, %0" : "=r"(result) : "r"(a), "r"(b), "i"(__Ops), "i"(__Special), "i"((int)__is_same(__T, double)));
  return result;
}

__GPUNB unsigned long __atomic(void *p, unsigned long value) {
  asm volatile("__gpunb atomic %1, %2, %0" : "=r"(value) : "r"(p), "r"(value) : "memory");
  return value;
}
}

// A card multiplies by a matrix of bits for each digit of the count. An H200 takes this long for the numbers of a large grid's threads.
__GPUNB void __gpunb_xorshift(unsigned *state, unsigned long count, unsigned) {
  if (!__builtin_constant_p(count) || count) *state = __gpunb::__takes<unsigned, 70000, 0>(*state, count);
}

// A function that starts with this takes so many instructions on a card, some of them special, whatever it takes here.
#define __GPUNB_TAKES(T, ops, special, a, b) return __gpunb::__takes<T, ops, special>(a, b);
