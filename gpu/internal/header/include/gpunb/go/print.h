// Floats as Go's println writes them: with the fewest digits that tell them apart, which printf cannot do.
#pragma once

namespace go {
// A Big is a natural number with room for any float64, scaled to an integer.
struct Big {
  enum { size = 36 };
  uint32 words[size];
  __device__ Big(uint64 value, int shift) : words{uint32(value), uint32(value >> 32)} {
    for (; shift > 0; shift -= 16) add(*this, (1 << (shift < 16 ? shift : 16)) - 1);
  }
  GO_COLD void add(const Big &other, int64 times) {
    int64 carry = 0;
#pragma unroll 1
    for (int i = 0; i < size; i++) carry += words[i] + other.words[i] * times, words[i] = uint32(carry), carry >>= 32;
  }
  // over compares this + times * other with limit.
  GO_COLD int over(const Big &limit, const Big &other, int times) const {
    int64 carry = 0, rest = 0;
#pragma unroll 1
    for (int i = 0; i < size; i++) carry += words[i] + int64(other.words[i]) * times - limit.words[i], rest |= uint32(carry), carry >>= 32;
    return carry < 0 ? -1 : carry || rest;
  }
};

// shortest finds the digits of mantissa * 2^exponent by the method of Steele and White, and returns the
// first one's power of ten. At a power of two, the next float down is nearer than the next one up.
GO_COLD inline int shortest(uint64 mantissa, int exponent, bool uneven, char *digits) {
  int up = exponent > 0 ? exponent : 0, power = 0, tie = mantissa % 2 == 0;
  Big rest(mantissa, up + 2), unit(1, up - exponent + 2), above(2, up), below(uneven ? 1 : 2, up);
  for (; rest.over(unit, above, 0) >= 0; power++) unit.add(unit, 9);
  for (char *at = digits;;) {
    rest.add(rest, 9), above.add(above, 9), below.add(below, 9);
    int digit = 0;
    for (; rest.over(unit, above, 0) >= 0; digit++) rest.add(unit, -1);
    bool down = rest.over(below, above, 0) - tie < 0, upward = rest.over(unit, above, 1) + tie > 0;
    if (upward && (!down || rest.over(unit, rest, 1) + digit % 2 > 0)) digit++;
    if (digit == 10) power++, digit = 1;  // which can only be the first
    if (digit > 0 || at > digits) *at++ = char('0' + digit);
    else power--;
    if (down || upward) return *at = 0, power - 1;
  }
}

struct Text {
  char chars[32];
  int length;
  __device__ void put(char c) { chars[length++] = c; }
  __device__ void put(const char *s) { while (*s) put(*s++); }
};

template <class T> GO_COLD Text text(T x, bool plus = false) {
  Text t = {};
  t.put(x == x && signbit(x) ? "-" : plus || isinf(x) ? "+" : "");
  if (!isfinite(x) || x == 0) return t.put(x != x ? "NaN" : x == 0 ? "0" : "Inf"), t;
  constexpr int width = sizeof x == 4 ? 23 : 52, bias = sizeof x == 4 ? 127 : 1023;
  uint64 bits = sizeof x == 4 ? __float_as_uint(::fabs(x)) : uint64(__double_as_longlong(::fabs(x))), fraction = bits & (1ull << width) - 1;
  int biased = int(bits >> width);
  char digits[20];
  int power = shortest(fraction | uint64(biased > 0) << width, (biased ? biased : 1) - bias - width, !fraction && biased > 1, digits);
  bool scientific = power < -4 || power >= 6;
  int first = scientific ? 0 : power;
  const char *next = digits;
  for (int place = first > 0 ? first : 0; *next || place >= 0; place--) {
    if (place == -1) t.put('.');
    t.put(place <= first && *next ? *next++ : '0');
  }
  if (scientific) {
    t.put(power < 0 ? "e-" : "e+");
    if ((power = power < 0 ? -power : power) >= 100) t.put(char('0' + power / 100));
    t.put(char('0' + power / 10 % 10)), t.put(char('0' + power % 10));
  }
  return t;
}
}
