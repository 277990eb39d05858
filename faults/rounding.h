// Fixed-point rescaling, right and wrong.
#pragma once

#include "faults/kernels.h"
#include "reference/fixed_point.h"

namespace lockstep::faults {

using reference::Multiplier;
using reference::Pow2;
using reference::Saturate;
using reference::ShiftAway;
using reference::ShiftUp;

enum class Rounding : uint8_t { kRight, kTiesUp, kTiesToEven, kOnce, kProductTiesAway };

// x / 2^n, where the right rule takes ties away from zero.
constexpr int64_t Shift(int64_t x, int n, Rounding rounding) {
  if (rounding == Rounding::kTiesUp) return ShiftUp(x, n);
  if (rounding == Rounding::kTiesToEven && n > 0) return (x + Pow2(n - 1) - 1 + (x >> n & 1)) >> n;
  return ShiftAway(x, n);
}

constexpr int64_t Rescale(int64_t x, Multiplier ratio, Rounding rounding) {
  const int right = std::max(-ratio.shift, 0);
  const int64_t product = Wrap(x << std::clamp(ratio.shift, 0, 31), 32) * ratio.multiplier;
  if (rounding == Rounding::kOnce) return ShiftUp(product, 31 + right);
  const bool away = rounding == Rounding::kProductTiesAway;
  return Shift(away ? ShiftAway(product, 31) : ShiftUp(product, 31), right, rounding);
}

}  // namespace lockstep::faults
