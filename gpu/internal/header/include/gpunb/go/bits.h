// Package math/bits. Each function stands for those of all widths.
#pragma once

namespace go::bits {
template <class T> GO_FUNC int64 OnesCount(T x) { return sizeof x == 8 ? __popcll(x) : __popc(x); }
template <class T> GO_FUNC int64 Len(T x) { return sizeof x == 8 ? 64 - __clzll(x) : 32 - __clz(x); }
template <class T> GO_FUNC int64 LeadingZeros(T x) { return 8 * sizeof x - Len(x); }
template <class T> GO_FUNC int64 TrailingZeros(T x) { return OnesCount(T(~x & (x - 1))); }
template <class T> GO_FUNC T Reverse(T x) { return sizeof x == 8 ? T(__brevll(x)) : T(__brev(x) >> (32 - 8 * sizeof x & 31)); }
template <class T> GO_FUNC T ReverseBytes(T x) {
  uint64 all = uint64(__byte_perm(uint32(x), 0, 0x0123)) << 32 | __byte_perm(uint32(uint64(x) >> 32), 0, 0x0123);
  return T(all >> (64 - 8 * sizeof x));
}
template <class T> GO_FUNC T RotateLeft(T x, int64 k) {
  constexpr uint32 last = 8 * sizeof x - 1;
  return T(wrap(x) << (uint32(k) & last) | x >> (-uint32(k) & last));
}

template <class T> GO_FUNC Pair<T, T> Add(T x, T y, T carry) { return {x + y + carry, x + y < x || x + y + carry < carry}; }
template <class T> GO_FUNC Pair<T, T> Sub(T x, T y, T borrow) { return {x - y - borrow, x < y || x - y < borrow}; }
template <class T> GO_FUNC Pair<T, T> Mul(T x, T y) { return {sizeof x == 8 ? T(__umul64hi(x, y)) : T(__umulhi(x, y)), x * y}; }

template <class T> GO_FUNC Pair<T, T> Div(T hi, T lo, T y, Where where = Where()) {
  GO_REQUIRE(y != 0, "runtime error: integer divide by zero", 0, 0, Signed, where);
  GO_REQUIRE(hi < y, "runtime error: integer overflow", 0, 0, Signed, where);
  if constexpr (sizeof y == 4) return {T((uint64(hi) << 32 | lo) / y), T((uint64(hi) << 32 | lo) % y)};
  else for (int i = 0; i < 64; i++) {  // the quotient's bits take the place of lo's
    bool carry = hi >> 63;
    hi = hi << 1 | lo >> 63, lo <<= 1;
    if (carry || hi >= y) hi -= y, lo |= 1;
  }
  return {lo, hi};
}
template <class T> GO_FUNC T Rem(T hi, T lo, T y, Where where = Where()) { return Div(rem(hi, y, where), lo, y, where).r1; }
}
