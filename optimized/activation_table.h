// tflite-micro's 16-bit sigmoid and tanh, which interpolate in one table. Both give Q0.15.
#pragma once

#include <cmath>
#include <cstdint>

#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

class ActivationTable {
 public:
  void Fill() {
    // tflite-micro's entries lie one above the rounded sigmoid at these places.
    static constexpr uint8_t kRaised[] = {4,  8,  12, 14, 15, 16,  17,  19,  20,  21,  22,
                                          25, 27, 28, 29, 30, 31,  33,  34,  35,  37,  39,
                                          40, 41, 43, 44, 45, 46,  49,  50,  54,  62,  63,
                                          64, 66, 82, 86, 93, 100, 103, 112, 116, 135, 255};
    for (int i = 0; i <= kLast; ++i) {
      entries_[i] = static_cast<int32_t>(std::lround(65536 / (1 + std::exp(-i / 24.0))));
    }
    for (const int i : kRaised) ++entries_[i];
    for (int i = 0; i < kLast; ++i) entries_[i] |= (entries_[i + 1] - entries_[i]) << 16;
  }

  // For x in Q3.12, u is the index 24x with 9 fraction bits, and v is in Q0.25: 1 is 1 << 25, and
  // 512 is half of what is shifted out. Beyond the table, v is 1 - 2^-15.
  I32 Sigmoid(I32 x) const { return SigmoidAt(x * 3); }
  I32 SigmoidAt(I32 u) const {
    const I32 v = Interpolate<9>(Abs(u), 32767 << 10);
    return (u < 0 ? (1 << 25) + 511 - v : v + 512) >> 10;
  }

  // 2 sigmoid(2x) - 1. With 8 fraction bits u is the index of 2x, and twice the sigmoid is in
  // Q1.23: 1 is 1 << 23, and 128 is half of what is shifted out. The sigmoid ends at 1 - 2^-16.
  I32 Tanh(I32 x, int integer_bits) const {
    const int left = integer_bits > 3 ? integer_bits - 3 : 0;
    const int right = integer_bits < 3 ? 3 - integer_bits : 0;
    return TanhAt((((x * 3) << left) + ((1 << right) >> 1)) >> right);
  }
  I32 TanhAt(I32 u) const {
    const I32 v = Interpolate<8>(Abs(u), 65535 << 8) - (1 << 23);
    return (u < 0 ? 127 - v : v + 128) >> 8;
  }

 private:
  static constexpr int kLast = 255;

  template <int kFractionBits>
  I32 Interpolate(I32 position, int32_t beyond_table) const {
    const I32 index = Min(As<I32>(As<U32>(position) >> kFractionBits), Splat<I32>(kLast));
    const I32 entry = Gather(entries_, index);
    const I32 fraction = position & ((1 << kFractionBits) - 1);
    const I32 value = ((entry & 0xFFFF) << kFractionBits) + fraction * (entry >> 16);
    return index == kLast ? Splat<I32>(beyond_table) : value;
  }

  int32_t entries_[kLast + 1];  // sigmoid(i / 24) in Q0.16, and above it the step to the next one
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
