// Atomic functions, for the types that a card has them for.
#pragma once

extern "C" unsigned long __gpunb_atomic_read(const void *, unsigned size, unsigned purpose, bool addsReals);
extern "C" void __gpunb_atomic_write(void *, unsigned size, unsigned long value);

namespace __gpunb {
// What an atomic is usually for, which tells the race check what to expect around it.
enum __purpose { __counts, __claims, __locks, __adds, __swaps };

template <class __T> constexpr bool __is_whole = __is_same(__T, int) || __is_same(__T, unsigned) || __is_same(__T, long long) || __is_same(__T, unsigned long long);

template <size_t __Size> struct __word;
template <> struct __word<1> { typedef unsigned char __is; };
template <> struct __word<2> { typedef unsigned short __is; };
template <> struct __word<4> { typedef unsigned __is; };
template <> struct __word<8> { typedef unsigned long __is; };
template <class __T> __GPUNB unsigned long __to_word(__T x) { return __builtin_bit_cast(typename __word<sizeof x>::__is, x); }
template <class __T> __GPUNB __T __from_word(unsigned long x) { return __builtin_bit_cast(__T, (typename __word<sizeof(__T)>::__is)x); }
}

#ifdef __GPUNB_WEIGHING
#define __GPUNB_UPDATE(T, purpose, ...) { return __gpunb::__from_word<T>(__gpunb::__atomic(p, __gpunb::__to_word(v))); }
#else
#define __GPUNB_UPDATE(T, purpose, ...) { \
    using namespace __gpunb; \
    T old = __from_word<T>(__gpunb_atomic_read(p, sizeof(T), purpose, purpose == __counts && !__is_whole<T>)); \
    __gpunb_atomic_write(p, sizeof(T), __to_word<T>(__VA_ARGS__)); \
    return old; \
  }
#endif
#define __GPUNB_ATOMIC(name, T, purpose, ...) \
  __GPUNB T name(T *p, T v) __GPUNB_UPDATE(T, purpose, __VA_ARGS__) \
  __GPUNB T name##_block(T *p, T v) { return name(p, v); } \
  __GPUNB T name##_system(T *p, T v) { return name(p, v); }
#define __GPUNB_CAS(T) \
  __GPUNB T atomicCAS(T *p, T expected, T v) __GPUNB_UPDATE(T, __locks, old == expected ? v : old) \
  __GPUNB T atomicCAS_block(T *p, T expected, T v) { return atomicCAS(p, expected, v); } \
  __GPUNB T atomicCAS_system(T *p, T expected, T v) { return atomicCAS(p, expected, v); }
#define __GPUNB_ORDERED(T) \
  __GPUNB_ATOMIC(atomicMin, T, __claims, v < old ? v : old) __GPUNB_ATOMIC(atomicMax, T, __claims, v > old ? v : old) \
  __GPUNB_ATOMIC(atomicAnd, T, __claims, old & v) __GPUNB_ATOMIC(atomicOr, T, __claims, old | v) __GPUNB_ATOMIC(atomicXor, T, __counts, old ^ v)
#define __GPUNB_ADDED(T, purpose) __GPUNB_ATOMIC(atomicAdd, T, purpose, old + v) __GPUNB_ATOMIC(atomicExch, T, __swaps, v)

__GPUNB_ADDED(int, __adds) __GPUNB_ADDED(unsigned, __adds) __GPUNB_ADDED(unsigned long long, __adds) __GPUNB_ADDED(float, __counts)
__GPUNB_ORDERED(int) __GPUNB_ORDERED(unsigned) __GPUNB_ORDERED(long long) __GPUNB_ORDERED(unsigned long long)
__GPUNB_CAS(int) __GPUNB_CAS(unsigned) __GPUNB_CAS(unsigned long long) __GPUNB_CAS(unsigned short)
__GPUNB_ATOMIC(atomicSub, int, __adds, old - v)
__GPUNB_ATOMIC(atomicSub, unsigned, __adds, old - v)
__GPUNB_ATOMIC(atomicInc, unsigned, __counts, old >= v ? 0 : old + 1)
__GPUNB_ATOMIC(atomicDec, unsigned, __counts, old == 0 || old > v ? v : old - 1)

// Code for older cards defines its own double-precision atomicAdd. As a template,
// this one gives way to it, so one source runs on every profile.
template <class = void> __GPUNB double atomicAdd(double *p, double v) __GPUNB_UPDATE(double, __counts, old + v)
__GPUNB double atomicAdd_block(double *p, double v) { return atomicAdd<>(p, v); }
__GPUNB double atomicAdd_system(double *p, double v) { return atomicAdd<>(p, v); }
__GPUNB float2 atomicAdd(float2 *p, float2 v) { return {atomicAdd(&p->x, v.x), atomicAdd(&p->y, v.y)}; }
__GPUNB float4 atomicAdd(float4 *p, float4 v) {
  return {atomicAdd(&p->x, v.x), atomicAdd(&p->y, v.y), atomicAdd(&p->z, v.z), atomicAdd(&p->w, v.w)};
}
