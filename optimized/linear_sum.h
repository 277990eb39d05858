// 8-bit ADD as one linear formula in 16-bit lanes, which knows where it may differ from LiteRT.
//
// Each input's factor has three digits of 7 bits, so that each digit takes one product of bytes.
// The sum keeps the fraction bits of the first two. Its distance from LiteRT's unrounded sum has a
// known bound, so the two can round differently only within that margin of a tie.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

// The quantization of signed bytes.
struct Codes {
  double scale;
  int32_t zero_point;
};

class LinearSum {
 public:
  // The sum plus 1/2, and plus enough to be no less than LiteRT's.
  struct Estimate {
    Parts<I16, 2> whole;
    Parts<I16, 2> clearance;  // 0 where the fraction is below the margin, and positive elsewhere
  };

  LinearSum(Codes a, Codes b, Codes y) : zero_point_(static_cast<int16_t>(y.zero_point)) {
    const double a_ratio = a.scale / y.scale, b_ratio = b.scale / y.scale;
    const double larger = std::max(a_ratio, b_ratio);
    const double offset = y.zero_point + 0.5 - a_ratio * a.zero_point - b_ratio * b.zero_point;
    // The first digits must stay below 128. The constant, and the range of y, must fit 16 bits.
    const int bits = std::ilogb(std::min({127.9 / larger, 32000 / std::abs(offset), 128.0}));
    if (bits < 1) return;  // which leaves every sum in doubt
    bits_ = static_cast<int16_t>(bits);

    // In units of the second digit. LiteRT is within 3 units of its common scale, 2^-19 of the
    // larger ratio, and the 1/64 covers the rounding of its multiplier. No code exceeds 128, so a
    // factor that is off by one in the third digit moves the sum by at most one.
    double error = 3 * std::ldexp(larger, bits + kDigit - 19) + 1.0 / 64;
    for (const int input : {0, 1}) {
      const double real = std::ldexp(input == 0 ? a_ratio : b_ratio, bits + 2 * kDigit);
      const int64_t factor = std::lround(real);
      error += std::abs(real - static_cast<double>(factor));
      for (int d = 0; d < 3; ++d) digits_[d][input] = (factor >> (kDigit * (2 - d))) & kDigitMask;
    }
    const double real = std::ldexp(offset, bits + kDigit);
    const auto constant = static_cast<int32_t>(std::ceil(real + error));
    high_constant_ = static_cast<int16_t>(constant >> kDigit);
    low_constant_ = static_cast<int16_t>(constant & kDigitMask);
    const auto margin = std::bit_ceil(static_cast<uint32_t>(std::ceil(constant - real + error)));
    high_fraction_ = static_cast<int16_t>((1 << bits) - 1);
    low_fraction_ = static_cast<int16_t>(kDigitMask & -margin);
  }

  Estimate operator()(I8 a, I8 b) const {
    const auto digit = [&](int d) { return WeightedSums(a, digits_[d][0], b, digits_[d][1]); };
    const auto first = digit(0), second = digit(1), third = digit(2);
    Estimate sum;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const I16 low = second[half] + low_constant_ + (third[half] >> kDigit);
      const I16 high = AddSaturated(first[half] + (low >> kDigit), Splat<I16>(high_constant_));
      sum.whole[half] = high >> bits_;
      sum.clearance[half] = (high & high_fraction_) | (low & low_fraction_);
    }
    return sum;
  }

  static bool InDoubt(const Estimate& sum) {
    return AnyTrue(Min(sum.clearance[0], sum.clearance[1]) == 0);
  }

  static I8 Doubts(const Estimate& sum) {
    return NarrowSums(sum.clearance[0] == 0, sum.clearance[1] == 0);
  }

  // Gives up the bound, so the caller must try the result. False if the margin has no half.
  bool HalveMargin() {
    const int16_t before = low_fraction_;
    low_fraction_ = static_cast<int16_t>(before | before >> 1);
    return low_fraction_ != before;
  }

  // Right in the lanes that are not in doubt.
  static I8 Rounded(const Estimate& sum) { return NarrowSums(sum.whole[0], sum.whole[1]); }

  // Also right in those that hold a tie. It was rounded up, but a negative one must go down.
  I8 RoundedAsTies(const Estimate& sum) const {
    const auto rounded = [&](int half) -> I16 {
      const I16 whole = sum.whole[half];
      return whole + ((sum.clearance[half] == 0) & (whole <= zero_point_));
    };
    return NarrowSums(rounded(0), rounded(1));
  }

 private:
  static constexpr int kDigit = 7;
  static constexpr int16_t kDigitMask = (1 << kDigit) - 1;

  int16_t zero_point_;
  int16_t bits_ = 0;  // of the first digit that lie after the point
  uint8_t digits_[3][2] = {};
  int16_t high_constant_ = 0, low_constant_ = 0;
  int16_t high_fraction_ = 0, low_fraction_ = 0;  // masks
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
