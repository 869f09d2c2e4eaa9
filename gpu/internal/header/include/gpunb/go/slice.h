// Arrays, slices and pointers, with Go's checks.
#pragma once

// A check in a loop keeps a card from batching its loads. So where a loop's indexes can be checked
// beforehand, it has a second copy without those checks. The simulator gains nothing from that.
#if !defined(GO_HOIST) && !defined(__GPUNB_SIMULATOR__)
#define GO_HOIST 1
#endif

namespace go {
// An Index is an integer of any type, and the line that it stands on.
struct Index {
  uint64 value;
  Kind kind;
  Where where;
  template <class T> GO_FUNC Index(T value, Where where = Where()) : value(value), kind(kindOf<T>), where(where) {}
};

GO_FUNC uint64 checked(Index i, int64 len) {
  GO_CHECK(i.value < uint64(len), "runtime error: index out of range [\1]\3 with length \2", i.value, len, i.kind, i.where);
  return i.value;
}

template <class T> GO_FUNC T &at(T *p, Where where = Where()) {
  GO_CHECK(p != nullptr, "runtime error: invalid memory address or nil pointer dereference", 0, 0, Signed, where);
  return *p;
}

inline namespace types {
template <class T> struct Slice {
  T *data;
  int64 len, cap;
  GO_FUNC T &operator[](Index i) const { return data[checked(i, len)]; }
};

template <class T, int64 N> struct Array {
  T data[N ? N : 1];
  GO_FUNC T &operator[](Index i) { return data[checked(i, N)]; }
  GO_FUNC const T &operator[](Index i) const { return data[checked(i, N)]; }
};

template <class T, int64 N> GO_FUNC bool operator==(const Array<T, N> &a, const Array<T, N> &b) {
  bool same = true;
  for (int64 i = 0; i < N; i++) same &= a.data[i] == b.data[i];
  return same;
}
}

#define GO_BOUND(i, most, form) GO_CHECK(i.value <= uint64(most), "runtime error: slice bounds out of range " form, i.value, most, i.kind, i.where)

template <class T> GO_FUNC Slice<T> slice(Slice<T> s, Index low) {
  GO_BOUND(low, s.len, "[\1:\3\2\3]");
  return {s.data + low.value, s.len - int64(low.value), s.cap - int64(low.value)};
}
template <class T> GO_FUNC Slice<T> slice(Slice<T> s, Index low, Index high) {
  GO_BOUND(high, s.cap, "[:\1]\3 with capacity \2");
  return slice(Slice<T>{s.data, int64(high.value), s.cap}, low);
}
template <class T> GO_FUNC Slice<T> slice(Slice<T> s, Index low, Index high, Index most) {
  GO_BOUND(most, s.cap, "[::\1]\3 with capacity \2");
  GO_BOUND(high, most.value, "[:\1:\3\2\3]");
  GO_BOUND(low, high.value, "[\1:\3\2\3:]");
  return {s.data + low.value, int64(high.value - low.value), int64(most.value - low.value)};
}

template <class T, int64 N> GO_FUNC Slice<T> slice(Array<T, N> &a) { return {a.data, N, N}; }
template <class T, int64 N> GO_FUNC Slice<T> slice(Array<T, N> &a, Index low) { return slice(slice(a), low); }
template <class T, int64 N> GO_FUNC Slice<T> slice(Array<T, N> &a, Index low, Index high) {
  GO_BOUND(high, N, "[:\1]\3 with length \2");
  return slice(slice(a), low, high);
}
template <class T, int64 N> GO_FUNC Slice<T> slice(Array<T, N> &a, Index low, Index high, Index most) {
  GO_BOUND(most, N, "[::\1]\3 with length \2");
  return slice(slice(a), low, high, most);
}

template <class T, int64 N> GO_FUNC Slice<T> make(Array<T, N> &zeros, Index len) {
  GO_CHECK(len.value <= N, int64(len.value) < 0 ? "runtime error: makeslice: len out of range" : "runtime error: makeslice: cap out of range", 0, 0, Signed, len.where);
  return {zeros.data, int64(len.value), N};
}

template <int64 N, class T> GO_FUNC Array<T, N> *toArray(Slice<T> s, Where where = Where()) {
  GO_CHECK(s.len >= N, "runtime error: cannot convert slice with length \1 to array or pointer to array with length \2", s.len, N, Signed, where);
  return (Array<T, N> *)s.data;
}

template <class T> GO_FUNC int64 copy(Slice<T> to, Slice<T> from) {
  int64 n = to.len < from.len ? to.len : from.len;
  if (uint64(to.data) - uint64(from.data) >= n * sizeof(T)) for (int64 i = 0; i < n; i++) to.data[i] = from.data[i];
  else for (int64 i = n; i-- > 0;) to.data[i] = from.data[i];
  return n;
}

template <class T> GO_FUNC void clear(Slice<T> s) {
  for (int64 i = 0; i < s.len; i++) s.data[i] = T{};
}

// A Trip is the course of a loop's counter. It is not sure if there are no turns, or very many, or the counter might wrap round.
struct Trip {
  bool sure;
  uint32 turns, travel;  // how far the counter gets from its first value
};

// The counter rises or falls by step, for as long as it is at least gap short of end.
template <bool rises, class T> GO_FUNC Trip trip(T first, T end, uint64 gap, T step) {
  uint64 most = (rises ? uint64(end) - uint64(first) : uint64(first) - uint64(end)) - gap;
  uint64 room = gap + (rises ? largest<T> - uint64(end) : uint64(end) + (isSigned<T> ? largest<T> + 1 : 0));
  bool sure = (rises ? first <= end : first >= end) && step > 0 && (most | uint64(step)) >> 31 == 0 && (uint64(step) == gap || uint64(step) <= room);
  uint32 steps = sure ? uint32(most) / uint32(step) : 0;
  return {sure, steps + 1, steps * uint32(step)};
}

// within reports whether an index stays below len throughout a trip. It is first at the start
// and next when the counter is one further, and so has one slope, unless its type wraps round.
template <class T> GO_FUNC bool within(Trip trip, T first, T next, int64 len) {
  int64 slope = int64(uint64(next) - uint64(first));
  uint64 last = uint64(first) + uint64(slope) * trip.travel;
  return slope == int32(slope) && uint64(first) < uint64(len) && last < uint64(len) && last <= largest<T>;
}
}
