#include "reference/fixed_point.h"

#include <cmath>

namespace lockstep::reference {

Multiplier Split(double ratio) {
  // A product of two extreme scales can overflow float32.
  if (std::isinf(ratio)) return {INT32_MAX, 128};
  int exponent = 0;
  int64_t fraction = std::llround(std::frexp(ratio, &exponent) * 0x1p31);
  if (fraction == Pow2(31)) {
    fraction = Pow2(30);
    ++exponent;
  }
  if (fraction == 0 || exponent < -31) return {0, 0};
  return {static_cast<int32_t>(fraction), exponent};
}

Multiplier InverseSqrt(int64_t value) {
  if (value <= 1) return {INT32_MAX, 0};
  // With v = value / 2^29 in [1/4, 1), 1 / sqrt(value) = 2^-14.5 / sqrt(v). A Q3.28 root that is
  // read as Q0.31 brings 2^-3 of that, sqrt(1/2) another 2^-0.5, and the shift the other 2^-11.
  int shift = 11;
  for (; value >= Pow2(29); value >>= 2) ++shift;
  for (; value < Pow2(27); value *= 4) --shift;

  // z = 3/2 z - v/2 z^3 from z = 1, in Q3.28. 64 restores that from Q9.22, and 8 from Q6.25.
  const int64_t half = ShiftAway(value >> 1, 1);
  int64_t z = Pow2(28);
  for (int step = 0; step < 5; ++step) {
    const int64_t cube = Saturate(64 * Mul32(Mul32(z, z), z), 32);
    z = Saturate(8 * (Mul32(3 * Pow2(27), z) - Mul32(half, cube)), 32);
  }
  constexpr int64_t kHalfSqrt2 = 1518500250;  // sqrt(1/2) in Q0.31
  const int64_t fraction = Mul32(z, kHalfSqrt2);
  if (shift < 0) return {static_cast<int32_t>(fraction * Pow2(-shift)), 0};
  return {static_cast<int32_t>(fraction), -shift};
}

}  // namespace lockstep::reference
