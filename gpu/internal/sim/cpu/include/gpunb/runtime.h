// What device code asks of the runner, and what rewritten source refers to.
#pragma once

extern "C" {
extern __thread char __gpunb_dynamic_shared[];
unsigned long __gpunb_barrier(unsigned site, bool vote), __gpunb_clock(bool inCondition = false), __gpunb_timer();
unsigned __gpunb_thread(), __gpunb_multiprocessor(), __gpunb_multiprocessors(), __gpunb_dynamic_size();
[[noreturn]] void __gpunb_panic(const char *message, unsigned long value, unsigned long number, unsigned kind);
void __gpunb_returning(), __gpunb_fence(), __gpunb_sleep(unsigned long nanos);
void __gpunb_skip_later_threads(), __gpunb_trap(), __gpunb_assert(const char *condition);
void __gpunb_yield(), __gpunb_grid_barrier(unsigned site), __gpunb_xorshift(unsigned *state, unsigned long count, unsigned shift);
unsigned long __gpunb_tile(unsigned size, unsigned long value, unsigned source);
void *__tsan_memmove(void *, const void *, size_t), *__tsan_memset(void *, int, size_t);

#ifdef __CUDA_ARCH__
int printf(const char *, ...) asm("__gpunb_printf") __attribute__((format(printf, 1, 2)));
void *__gpunb_malloc(size_t) noexcept;
void __gpunb_free(void *) noexcept;
// These are defined rather than renamed, which clang ignores after the C library's declarations, and g++ crashes on for new.
extern __GPUNB __attribute__((gnu_inline)) void *malloc(size_t bytes) noexcept { return __gpunb_malloc(bytes); }
extern __GPUNB __attribute__((gnu_inline)) void free(void *p) noexcept { __gpunb_free(p); }
#endif
}

#if defined(__CUDA_ARCH__) && !defined(__GPUNB_WEIGHING)
__GPUNB void *operator new(size_t bytes) { return malloc(bytes); }
__GPUNB void *operator new[](size_t bytes) { return malloc(bytes); }
__GPUNB void operator delete(void *p) noexcept { free(p); }
__GPUNB void operator delete[](void *p) noexcept { free(p); }
// The compiler is told that there is no sized delete, but the preprocessor isn't.
#undef __cpp_sized_deallocation
#endif

#ifndef __GPUNB_PROGRAM
__GPUNB void *memcpy(void *to, const void *from, size_t n) { return __tsan_memmove(to, from, n); }
__GPUNB void *memset(void *to, int byte, size_t n) { return __tsan_memset(to, byte, n); }
#endif

#ifdef __GPUNB_WEIGHING
#include "weighing.h"
#else
#include "sites.h"
#endif

// Package instrument gives each call a site of its own.
__GPUNB void __syncthreads(unsigned site = 0) { __gpunb_barrier(site, false); }
__GPUNB int __syncthreads_count(int vote, unsigned site = 0) { return (int)__gpunb_barrier(site, vote); }
__GPUNB int __syncthreads_or(int vote, unsigned site = 0) { return __syncthreads_count(vote, site) != 0; }
__GPUNB int __syncthreads_and(int vote, unsigned site = 0) { return __syncthreads_count(!vote, site) == 0; }

__GPUNB void __threadfence() { __gpunb_fence(); }
__GPUNB void __threadfence_block() { __gpunb_fence(); }
__GPUNB void __threadfence_system() { __gpunb_fence(); }
__GPUNB void __trap() { __gpunb_trap(); }
__GPUNB void __brkpt() { __gpunb_trap(); }
__GPUNB void __nanosleep(unsigned nanos) { __gpunb_sleep(nanos); }

// Package instrument passes true in a loop's condition.
__GPUNB long long clock64(bool inCondition = false) { return __gpunb_clock(inCondition); }
__GPUNB clock_t clock(bool inCondition) { return (unsigned)__gpunb_clock(inCondition); }
#ifndef __GPUNB_PROGRAM
__GPUNB clock_t clock() { return clock(false); }
#endif

namespace __gpunb {
// __give_way goes in a loop that waits for another thread, of the device or of the host.
__GPUNB void __give_way() {
#ifdef __CUDA_ARCH__
  __gpunb_yield();
#endif
}

template <class __Pointer> __GPUNB auto __dynamic() { return (__Pointer)__gpunb_dynamic_shared; }

template <class __To, class __From> __GPUNB __To __bits(__From from) { return __builtin_bit_cast(__To, from); }

// __unpack calls a kernel with the arguments that lie from __At on, laid out like a struct's members.
template <class...> struct __rest {};
template <size_t __At, class __K, class... __A> __attribute__((no_sanitize("thread", "alignment"))) __GPUNB
void __unpack(__K kernel, const char *, __rest<>, __A &...arguments) { kernel(arguments...); }
template <size_t __At, class __K, class __T, class... __R, class... __A> __attribute__((no_sanitize("thread", "alignment"))) __GPUNB
void __unpack(__K kernel, const char *block, __rest<__T, __R...>, __A &...arguments) {
  constexpr size_t at = (__At + alignof(__T) - 1) / alignof(__T) * alignof(__T);
  __gpunb::__unpack<at + sizeof(__T)>(kernel, block, __rest<__R...>(), arguments..., *(__T *)(block + at));
}
template <class... __T> __attribute__((no_sanitize("thread", "alignment"))) __GPUNB
void __enter(void (*kernel)(__T...), const char *block) { __gpunb::__unpack<0>(kernel, block, __rest<__T...>()); }
}
