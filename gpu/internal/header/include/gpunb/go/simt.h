// Package simt, whose Go has the contracts. Thread is declared by the translated source.
#pragma once

namespace go::simt {
#ifdef __GPUNB_WEIGHING
typedef uint32 Rank;  // a card's compiler knows that it is small
#else
typedef int64 Rank;
#endif
template <class Thread> GO_FUNC Rank rank(const Thread &t) { return (wrap(t.Index.Z) * t.BlockDim.Y + t.Index.Y) * t.BlockDim.X + t.Index.X; }
template <class Thread> GO_FUNC int64 Lane(const Thread &t) { return rank(t) % 32; }
template <class Thread> GO_FUNC int64 Warp(const Thread &t) { return rank(t) / 32; }

template <class T> GO_FUNC Slice<T> DynamicShared() {
#ifdef __GPUNB_SIMULATOR__
  void *go_dynamic = __gpunb_dynamic_shared;
  uint32 bytes = __gpunb_dynamic_size();
#else
  extern __shared__ uint64 go_dynamic[];
  uint32 bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
#endif
  return {(T *)go_dynamic, int64(bytes / sizeof(T)), int64(bytes / sizeof(T))};
}

template <class T> GO_FUNC T Rsqrt(T x) {
  if constexpr (sizeof x == 4) return rsqrtf(x);
  else return rsqrt(x);
}

template <class T> GO_FUNC T Shuffle(T v, int64 lane) { return __shfl_sync(~0u, +v, int(lane & 31)); }
template <class T> GO_FUNC T ShuffleDown(T v, int64 d) { return __shfl_down_sync(~0u, +v, uint32(d & 31)); }
template <class T> GO_FUNC T ShuffleUp(T v, int64 d) { return __shfl_up_sync(~0u, +v, uint32(d & 31)); }
template <class T> GO_FUNC T ShuffleXor(T v, int64 mask) { return __shfl_xor_sync(~0u, +v, int(mask & 31)); }
GO_FUNC uint32 Ballot(bool vote) { return __ballot_sync(~0u, vote); }
GO_FUNC bool Any(bool vote) { return __any_sync(~0u, vote); }
GO_FUNC bool All(bool vote) { return __all_sync(~0u, vote); }
GO_FUNC void Fence() { __threadfence(); }

template <class T> constexpr bool isFloat = T(0.5) != 0;
template <int size> struct Words { typedef int32 Int; typedef uint32 Uint; };
template <> struct Words<8> { typedef int64 Int; typedef uint64 Uint; };
template <class T> using Int = typename Words<sizeof(T)>::Int;
template <class T> using Uint = typename Words<sizeof(T)>::Uint;

template <class T> GO_FUNC T AtomicAdd(T *p, T v) {
  if constexpr (isFloat<T>) return atomicAdd(p, v);
  else return atomicAdd((Uint<T> *)p, Uint<T>(v));
}
template <class T> GO_FUNC T AtomicSub(T *p, T v) {
  if constexpr (isFloat<T>) return AtomicAdd(p, -v);
  else return AtomicAdd(p, T(-wrap(v)));
}
template <class T> GO_FUNC T AtomicAnd(T *p, T v) { return atomicAnd((Uint<T> *)p, Uint<T>(v)); }
template <class T> GO_FUNC T AtomicOr(T *p, T v) { return atomicOr((Uint<T> *)p, Uint<T>(v)); }
template <class T> GO_FUNC T AtomicXor(T *p, T v) { return atomicXor((Uint<T> *)p, Uint<T>(v)); }
template <class T> GO_FUNC T AtomicCAS(T *p, T expected, T v) { return atomicCAS((Uint<T> *)p, Uint<T>(expected), Uint<T>(v)); }
template <class T> GO_FUNC T AtomicExch(T *p, T v) { return bitsAs<T>(atomicExch((Uint<T> *)p, bitsAs<Uint<T>>(v))); }

// Positive floats are in the order of their bits as signed integers, and negative ones in the reverse
// order of their bits as unsigned ones. A NaN gets the sign with which it beats them all.
template <bool greatest, class T> GO_FUNC T floatExtreme(T *p, T v) {
  Uint<T> bits = v == v ? bitsAs<Uint<T>>(v) : ~Uint<T>(0) >> greatest, before;
  if (Int<T>(bits) >= 0) before = greatest ? atomicMax((Int<T> *)p, Int<T>(bits)) : atomicMin((Int<T> *)p, Int<T>(bits));
  else before = greatest ? atomicMin((Uint<T> *)p, bits) : atomicMax((Uint<T> *)p, bits);
  T old = bitsAs<T>(before);
  if (old != old) atomicExch((Uint<T> *)p, ~Uint<T>(0) >> greatest);
  return old;
}
template <class T> GO_FUNC T AtomicMin(T *p, T v) {
  if constexpr (isFloat<T>) return floatExtreme<false>(p, v);
  else return atomicMin(p, v);
}
template <class T> GO_FUNC T AtomicMax(T *p, T v) {
  if constexpr (isFloat<T>) return floatExtreme<true>(p, v);
  else return atomicMax(p, v);
}

struct Rand { uint64 seed, stream, draws; };
GO_FUNC bool operator==(Rand a, Rand b) { return a.seed == b.seed && a.stream == b.stream && a.draws == b.draws; }
GO_FUNC Rand NewRand(int64 seed, int64 stream) { return {uint64(seed), uint64(stream), 0}; }

GO_FUNC uint64 Uint64(Rand *r) {
  uint32 a = r->draws, b = r->draws >> 32, c = r->stream, d = r->stream >> 32, k0 = r->seed, k1 = r->seed >> 32;
#pragma unroll
  for (int i = 0; i < 10; i++, k0 += 0x9E3779B9, k1 += 0xBB67AE85) {
    uint64 x = 0xD2511F53ull * a, y = 0xCD9E8D57ull * c;
    a = y >> 32 ^ b ^ k0, b = y, c = x >> 32 ^ d ^ k1, d = x;
  }
  r->draws++;
  return uint64(b) << 32 | a;
}
GO_FUNC uint32 Uint32(Rand *r) { return Uint64(r) >> 32; }
GO_FUNC int64 IntN(Rand *r, int64 n, Where where = Where()) {
  GO_REQUIRE(n > 0, "invalid argument to IntN", 0, 0, Signed, where);
  return __umul64hi(Uint64(r), n);
}
GO_FUNC float32 Float32(Rand *r) { return uint32(Uint64(r) >> 40) * 0x1p-24f; }
GO_FUNC float64 Float64(Rand *r) { return (Uint64(r) >> 11) * 0x1p-53; }
GO_FUNC float32 NormFloat32(Rand *r) {
  float32 u = 1 - Float32(r), v = Float32(r);
  return sqrtf(-2 * logf(u)) * cospif(2 * v);
}
GO_FUNC float64 NormFloat64(Rand *r) {
  float64 u = 1 - Float64(r), v = Float64(r);
  return sqrt(-2 * log(u)) * cospi(2 * v);
}
}
