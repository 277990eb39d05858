#include "optimized/rescale.h"

#include <algorithm>
#include <cmath>

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

int64_t MulHigh32(int64_t a, int64_t b) { return (a * b + (1 << 30)) >> 31; }
int64_t Saturate32(int64_t a) { return std::clamp<int64_t>(a, INT32_MIN, INT32_MAX); }

}  // namespace

// Works on the bits of the double, so an infinite ratio is just a very large one.
Ratio SplitRatio(double ratio) {
  constexpr int kFractionBits = 52;
  constexpr uint64_t kLeadingOne = uint64_t{1} << kFractionBits;
  const auto bits = As<uint64_t>(ratio);
  const uint64_t significand = kLeadingOne | (bits & (kLeadingOne - 1));
  const uint64_t rounded = ((significand >> (kFractionBits - 31)) + 1) >> 1;
  const int carry = static_cast<int>(rounded >> 31);
  const int exponent = static_cast<int>((bits >> kFractionBits) & 0x7FF) - 1022 + carry;
  if (exponent < -31) return {0, 0};
  return {static_cast<int32_t>(rounded >> carry), exponent};
}

int NearestExponent(float scale) { return std::ilogb(scale * 1.5); }

Ratio InverseSqrt(int32_t value) {
  if (value <= 1) return {INT32_MAX, 0};
  int shift = 11;  // v = value / 2^29, and 2^-14.5 = 2^-11 * sqrt(1/2) * 2^(28 - 31)
  for (; value >= 1 << 29; ++shift) value >>= 2;
  for (; value < 1 << 27; --shift) value <<= 2;

  // Newton's iteration z = 3/2 z - v/2 z^3 in Q3.28, which 64 restores from Q9.22 and 8 from Q6.25.
  const int64_t half_value = ((value >> 1) + 1) >> 1;
  int64_t z = 1 << 28;
  for (int step = 0; step < 5; ++step) {
    const int64_t cube = Saturate32(64 * MulHigh32(MulHigh32(z, z), z));
    z = Saturate32(8 * (MulHigh32(3 << 27, z) - MulHigh32(half_value, cube)));
  }
  constexpr int32_t kSqrtHalf = 1518500250;  // round(sqrt(1/2) * 2^31), in Q0.31
  const auto mantissa = static_cast<int32_t>(MulHigh32(z, kSqrtHalf));
  return shift < 0 ? Ratio{mantissa << -shift, 0} : Ratio{mantissa, -shift};
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
