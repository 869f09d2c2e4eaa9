// Jumping ahead in the xorshift generator behind curand_kernel.h. A step is linear in the
// 160 bits of the state, so 2^k steps are the step's matrix, squared k times.
#pragma once

#include "base.h"

struct Xorshift {
  u32 v[5];
};

// Row i of a matrix is what becomes of bit i.
static Xorshift jumps[67 + 64][160];

static Xorshift jump(const Xorshift *matrix, Xorshift from) {
  Xorshift to = {};
  for (u32 word = 0; word < 5; word++)
    for (u32 bits = from.v[word]; bits; bits &= bits - 1)
      for (u32 i = 0; i < 5; i++) to.v[i] ^= matrix[32 * word + __builtin_ctz(bits)].v[i];
  return to;
}

static void findJumps() {
  for (u32 bit = 0; bit < 160; bit++) {
    u32 v[5] = {};
    v[bit / 32] = 1u << bit % 32;
    u32 t = v[0] ^ v[0] >> 2;
    jumps[0][bit] = {{v[1], v[2], v[3], v[4], v[4] ^ v[4] << 4 ^ t ^ t << 1}};
  }
  for (u32 k = 1; k < sizeof jumps / sizeof *jumps; k++)
    for (u32 bit = 0; bit < 160; bit++) jumps[k][bit] = jump(jumps[k - 1], jumps[k - 1][bit]);
}

// __gpunb_xorshift moves a state on by count << shift steps.
HOOK void __gpunb_xorshift(Xorshift *state, u64 count, u32 shift) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (count) pthread_once(&once, findJumps);
  for (; count; count &= count - 1) *state = jump(jumps[shift + __builtin_ctzl(count)], *state);
}
