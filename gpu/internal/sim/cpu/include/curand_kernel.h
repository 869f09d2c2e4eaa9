// cuRAND's device functions, for Marsaglia's XORWOW and Salmon et al.'s Philox4x32-10. The
// seeding and the ways from bits to real numbers are those that give a card's sequences.
#pragma once

// Normal numbers come in pairs. The second waits in the state, with the kind of call that made it.
#define __GPUNB_SPARES int __kindf, __kind; float __sparef; double __spare;

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  __GPUNB_SPARES
} curandStateXORWOW_t, curandState, curandState_t;

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned __used;  // of the output's words
  __GPUNB_SPARES
} curandStatePhilox4_32_10_t;

namespace __gpunb {
__GPUNB void __jump(curandState *s, unsigned long long count, unsigned shift) {
  unsigned v[5] = {s->v[0], s->v[1], s->v[2], s->v[3], s->v[4]};
  __gpunb_xorshift(v, count, shift);
  s->v[0] = v[0], s->v[1] = v[1], s->v[2] = v[2], s->v[3] = v[3], s->v[4] = v[4];
}

// __advance adds to the 128-bit counter, and enciphers it.
__GPUNB void __advance(curandStatePhilox4_32_10_t *s, unsigned __int128 by) {
  uint4 c = s->ctr = __bits<uint4>(__bits<unsigned __int128>(s->ctr) + by);
  uint2 k = s->key;
  for (int round = 0; round < 10; round++, k.x += 0x9E3779B9, k.y += 0xBB67AE85) {
    unsigned long a = c.x * 0xD2511F53ul, b = c.z * 0xCD9E8D57ul;
    c = {(unsigned)(b >> 32) ^ c.y ^ k.x, (unsigned)b, (unsigned)(a >> 32) ^ c.w ^ k.y, (unsigned)a};
  }
  s->output = c;
}
}

__GPUNB void skipahead(unsigned long long n, curandState *s) { __gpunb::__jump(s, n, 0), s->d += 362437 * n; }
__GPUNB void skipahead_sequence(unsigned long long n, curandState *s) { __gpunb::__jump(s, n, 67); }
__GPUNB void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, curandState *s) {
  unsigned a = (seed ^ 0xaad26b49) * 1099087573, b = (seed >> 32 ^ 0xf7dcefdd) * 2591861531;
  curandState first = {6615241 + a + b, {123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a}};
  skipahead_sequence(sequence, &first), skipahead(offset, &first);
  *s = first;
}
__GPUNB unsigned curand(curandState *s) {
  unsigned t = s->v[0] ^ s->v[0] >> 2, last = s->v[4];
  s->v[0] = s->v[1], s->v[1] = s->v[2], s->v[2] = s->v[3], s->v[3] = last;
  return (s->v[4] = last ^ last << 4 ^ t ^ t << 1) + (s->d += 362437);
}

__GPUNB void skipahead(unsigned long long n, curandStatePhilox4_32_10_t *s) {
  unsigned used = s->__used + n % 4;
  s->__used = used % 4, __gpunb::__advance(s, n / 4 + used / 4);
}
__GPUNB void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10_t *s) { __gpunb::__advance(s, (unsigned __int128)n << 64); }
__GPUNB void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, curandStatePhilox4_32_10_t *s) {
  *s = {{}, {}, {(unsigned)seed, (unsigned)(seed >> 32)}, (unsigned)offset % 4};
  __gpunb::__advance(s, (unsigned __int128)sequence << 64 | offset / 4);
}
__GPUNB unsigned curand(curandStatePhilox4_32_10_t *s) {
  unsigned used = s->__used, word = used == 0 ? s->output.x : used == 1 ? s->output.y : used == 2 ? s->output.z : s->output.w;
  if (!(s->__used = (used + 1) % 4)) __gpunb::__advance(s, 1);
  return word;
}
__GPUNB uint4 curand4(curandStatePhilox4_32_10_t *s) {
  unsigned __int128 old = __gpunb::__bits<unsigned __int128>(s->output);
  unsigned shift = 32 * s->__used;
  __gpunb::__advance(s, 1);
  return __gpunb::__bits<uint4>(old >> shift | __gpunb::__bits<unsigned __int128>(s->output) << (127 - shift) << 1);
}

namespace __gpunb {
// Uniform numbers lie in (0, 1].
__GPUNB float __uniform(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }
template <class __S> __GPUNB double __uniform53(__S *s) {
  unsigned long low = curand(s), high = curand(s);
  return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}
}
__GPUNB double curand_uniform_double(curandState *s) { return __gpunb::__uniform53(s); }
__GPUNB double curand_uniform_double(curandStatePhilox4_32_10_t *s) { return (curand(s) + 1.0) * 0x1p-32; }

#define __GPUNB_SPARING(S, T, name, f, kind, pair, ...) \
  __GPUNB T name(S *s, ##__VA_ARGS__) { \
    if (s->__kind##f == kind) return s->__kind##f = 0, s->__spare##f; \
    T##2 both = pair; \
    return s->__kind##f = kind, s->__spare##f = both.y, both.x; \
  }
#define __GPUNB_NORMALS(S, T, suffix, f) \
  __GPUNB T##2 curand_log_normal2##suffix(S *s, T mean, T deviation) { \
    T##2 n = curand_normal2##suffix(s); \
    return {exp(mean + deviation * n.x), exp(mean + deviation * n.y)}; \
  } \
  __GPUNB_SPARING(S, T, curand_normal##suffix, f, 1, curand_normal2##suffix(s)) \
  __GPUNB_SPARING(S, T, curand_log_normal##suffix, f, 2, curand_log_normal2##suffix(s, mean, deviation), T mean, T deviation)
// Normal numbers are Box and Muller's.
#define __GPUNB_DISTRIBUTIONS(S) \
  __GPUNB float curand_uniform(S *s) { return __gpunb::__uniform(curand(s)); } \
  __GPUNB float2 curand_normal2(S *s) { \
    float size = sqrtf(-2 * logf(curand_uniform(s))), angle = curand_uniform(s) * 6.2831855f; \
    return {size * __sinf(angle), size * __cosf(angle)}; \
  } \
  __GPUNB double2 curand_normal2_double(S *s) { \
    double size = sqrt(-2 * log(__gpunb::__uniform53(s))), turns = 2 * __gpunb::__uniform53(s); \
    return {size * sinpi(turns), size * cospi(turns)}; \
  } \
  __GPUNB_NORMALS(S, float, , f) __GPUNB_NORMALS(S, double, _double, )
__GPUNB_DISTRIBUTIONS(curandState)
__GPUNB_DISTRIBUTIONS(curandStatePhilox4_32_10_t)

__GPUNB float4 curand_uniform4(curandStatePhilox4_32_10_t *s) {
  uint4 bits = curand4(s);
  return {__gpunb::__uniform(bits.x), __gpunb::__uniform(bits.y), __gpunb::__uniform(bits.z), __gpunb::__uniform(bits.w)};
}
__GPUNB double2 curand_uniform2_double(curandStatePhilox4_32_10_t *s) { return {__gpunb::__uniform53(s), __gpunb::__uniform53(s)}; }
__GPUNB float4 curand_normal4(curandStatePhilox4_32_10_t *s) {
  float2 first = curand_normal2(s), second = curand_normal2(s);
  return {first.x, first.y, second.x, second.y};
}
