// Multiplying integers by a real ratio, with LiteRT's two roundings.
#pragma once

#include <cstdint>

#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

// mantissa * 2^(exponent - 31)
struct Ratio {
  int32_t mantissa;
  int exponent;
};

Ratio SplitRatio(double ratio);

// The n of a scale that is close to 2^n.
int NearestExponent(float scale);

// Approximates 1 / sqrt(value) as LiteRT's integer layer norm does.
Ratio InverseSqrt(int32_t value);

class Rescaler {
 public:
  Rescaler() = default;
  // Only 0 survives a left shift of more than 31 without overflow, so 31 stands for them all.
  explicit Rescaler(Ratio ratio)
      : mantissa_(ratio.mantissa),
        left_(ratio.exponent > 31 ? 31 : (ratio.exponent > 0 ? ratio.exponent : 0)),
        right_(ratio.exponent < 0 ? -ratio.exponent : 0) {}
  explicit Rescaler(double ratio) : Rescaler(SplitRatio(ratio)) {}

  I32 operator()(I32 x) const { return BelowOne(x << left_); }
  // The same, for a ratio that is known to need no left shift.
  I32 BelowOne(I32 x) const { return ShiftAway(MulHigh(x, mantissa_), right_); }

 private:
  int32_t mantissa_;
  int left_, right_;
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
