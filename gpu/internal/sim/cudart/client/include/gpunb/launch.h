// What package instrument makes of kernels and launches, on the two sides of a whole program.
#pragma once

extern "C" void gpunbConfigure(const cudaLaunchConfig_t *), gpunbLaunch(const void *arguments, size_t bytes), gpunbDeviceOnly();

namespace __gpunb {
inline void __configure(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0) {
  cudaLaunchConfig_t config = {grid, block, shared, stream};
  gpunbConfigure(&config);
}

// A reference is passed as a pointer.
template <class __T> struct __passed { typedef __T __is; };
template <class __T> struct __passed<__T &> { typedef __T *__is; };
}

#ifndef __CUDA_ARCH__
namespace __gpunb {
template <class __T> __GPUNB void __append(char *&to, __T &value, __passed<__T &> *) {
  __T *address = __builtin_addressof(value);
  __builtin_memcpy(to, &address, sizeof address), to += sizeof address;
}
template <class __T> __GPUNB void __append(char *&to, __T &value, void *) {
  __builtin_memcpy(to, (const void *)__builtin_addressof(value), sizeof value), to += sizeof value;
}

// The arguments are sent one after another, with no padding.
template <class... __P> __GPUNB void __launch(__P &...values) {
  char bytes[(sizeof(typename __passed<__P>::__is) + ... + 1)], *end = bytes;
  (__gpunb::__append(end, values, (__passed<__P> *)nullptr), ...);
  gpunbLaunch(bytes, end - bytes);
}
}
#else
extern "C" void *__gpunb_kernel();

// Code that may throw refers to these. No kernel throws.
asm(".weak __gxx_personality_v0, _Unwind_Resume, _ZSt9terminatev, __cxa_begin_catch, __dso_handle\n"
    ".weak _ZTVN10__cxxabiv117__class_type_infoE, _ZTVN10__cxxabiv120__si_class_type_infoE, _ZTVN10__cxxabiv121__vmi_class_type_infoE");

namespace __gpunb {
// A class with a copy constructor or a destructor is passed by the address of a copy. As on a card, that is a copy of its bytes.
template <class __T> struct alignas(__T) __bytes {
  char __all[sizeof(__T)];
  __attribute__((no_sanitize("thread"))) __bytes(const __bytes &from) { __builtin_memcpy(__all, from.__all, sizeof __all); }
};
template <class __T, bool = __is_trivially_constructible(__T, const __T &) || __is_trivially_copyable(__T)> struct __copied { typedef __T __is; };
template <class __T> struct __copied<__T, false> { typedef __bytes<__T> __is; };
}

// Kernels with the same parameters share an entry.
template <class... __P> __attribute__((no_sanitize("thread", "alignment"))) void __gpunb_enter(const char *arguments) {
  __gpunb::__enter((void (*)(typename __gpunb::__copied<__P>::__is...))__gpunb_kernel(), arguments);
}

namespace __gpunb {
template <class... __P> __GPUNB void __refer(void (*)(__P...)) {
#ifndef __GPUNB_WEIGHING
  asm volatile("" ::"r"(&__gpunb_enter<__P...>), "r"(&__gpunb_probe<0, __list<typename __describe<__P, true>::__is...>>));
#endif
}

// A kernel's code refers to its entry and to the probe that spells its parameters, which is how both are found.
template <class... __P> __GPUNB void __offer() { __gpunb::__refer((void (*)(typename __passed<__P>::__is...))nullptr); }
}
#endif
