// Turns a kernel's or a variable's type into the template arguments of an empty
// kernel, whose mangled name then tells the host every kind, size and alignment.
// It includes nothing, since NVRTC has no standard library. Every name is
// reserved, so that the user's macros leave it alone.
namespace __gpunb {
template <class... __T> struct __list {};
template <class __T, int __Kind, unsigned long __Size, unsigned long __Align, bool __Const, class __Parts> struct __type {};
template <class __T> __T &&__value();
template <class...> struct __void { typedef void __is; };

// __what<T, top> gives T's kind and parts. Only a top-level pointer is followed to a class, which keeps linked structures finite.
template <class __T, bool __Top> struct __describe;
template <class __T, int __Class> struct __other {
  enum { __kind = 0 };
  typedef __list<> __parts;
};
template <class __T> struct __other<__T, 1> {
  enum { __kind = (__underlying_type(__T))(-1) > 0 ? 4 : 3 };
  typedef __list<> __parts;
};

#if __cplusplus >= 201703L && __GPUNB_MEMBERS
template <int __N> struct __rank : __rank<__N - 1> {};
template <> struct __rank<0> {};
template <int __N> struct __count {};
template <class __T> __count<0> __members(__rank<0>);
template <class __T> __host__ __device__ __list<> __bind(__T &, __count<0>) { return {}; }
// MEMBERS
template <class __L> struct __each;
template <class... __T> struct __each<__list<__T...>> {
  enum { __kind = sizeof...(__T) ? 9 : 0 };
  typedef __list<typename __describe<__T, false>::__is...> __parts;
};
template <class __T, bool __Aggregate> struct __class : __other<__T, 0> {};
template <class __T> struct __class<__T, true>
    : __each<decltype(__gpunb::__bind(__value<__T &>(), decltype(__members<__T>(__rank<__GPUNB_MEMBERS + 1>()))()))> {};
template <class __T> struct __other<__T, 2> : __class<__T, __is_aggregate(__T)> {};
#endif

template <class __T, bool __Top> struct __what : __other<__T, __is_enum(__T) ? 1 : __is_class(__T) ? 2 : 0> {};
#define __GPUNB_SCALAR(__T, __K) \
  template <bool __Top> struct __what<__T, __Top> { enum { __kind = __K }; typedef __list<> __parts; };
__GPUNB_SCALAR(bool, 2)
__GPUNB_SCALAR(signed char, 3) __GPUNB_SCALAR(short, 3) __GPUNB_SCALAR(int, 3) __GPUNB_SCALAR(long, 3) __GPUNB_SCALAR(long long, 3)
__GPUNB_SCALAR(unsigned char, 4) __GPUNB_SCALAR(unsigned short, 4) __GPUNB_SCALAR(unsigned, 4)
__GPUNB_SCALAR(unsigned long, 4) __GPUNB_SCALAR(unsigned long long, 4) __GPUNB_SCALAR(char16_t, 4) __GPUNB_SCALAR(char32_t, 4)
__GPUNB_SCALAR(char, 5) __GPUNB_SCALAR(float, 6) __GPUNB_SCALAR(double, 6)
template <class __T, bool __Follow> struct __target { typedef __list<> __parts; };
template <class __T> struct __target<__T, true> { typedef __list<typename __describe<__T, false>::__is> __parts; };
template <class __T, bool __Top> struct __what<__T *, __Top> : __target<__T, __Top || !__is_class(__T)> {
  enum { __kind = 7 };
};
template <bool __Top, class __R, class... __A> struct __what<__R (*)(__A...), __Top> : __other<void, 0> {};
template <class __T, unsigned long __N, bool __Top> struct __what<__T[__N], __Top> {
  enum { __kind = 8 };
  typedef __list<typename __describe<__T, false>::__is> __parts;
};

template <class __T> struct __plain { typedef __T __is; enum { __const_ = false }; };
template <class __T> struct __plain<const __T> : __plain<__T> { enum { __const_ = true }; };
template <class __T> struct __plain<volatile __T> : __plain<__T> {};
template <class __T> struct __plain<const volatile __T> : __plain<const __T> {};
template <class __T> struct __plain<__T *__restrict__> : __plain<__T *> {};

template <class __T, bool __Const, bool __Top, class = void> struct __sized {
  typedef __type<__T, 0, 0, 0, __Const, __list<>> __is;
};
template <class __T, bool __Const, bool __Top> struct __sized<__T, __Const, __Top, typename __void<char[sizeof(__T)]>::__is> {
  typedef __type<__T, __what<__T, __Top>::__kind, sizeof(__T), alignof(__T), __Const, typename __what<__T, __Top>::__parts> __is;
};
template <class __T, bool __Const, bool __Top> struct __unless_void : __sized<__T, __Const, __Top> {};
template <bool __Const, bool __Top> struct __unless_void<void, __Const, __Top> {
  typedef __type<void, 1, 0, 0, __Const, __list<>> __is;
};
template <class __T, bool __Top> struct __describe : __unless_void<typename __plain<__T>::__is, __plain<__T>::__const_ != 0, __Top> {};

template <class... __A> __list<typename __describe<__A, true>::__is...> __kernel(void (*)(__A...));
template <class __T> __list<typename __describe<__T, false>::__is> __variable(__T *);
}
template <int __Index, class __L> __global__ void __gpunb_probe() {}
