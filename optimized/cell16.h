// What the two integer LSTMs have in common.
#pragma once

#include <cstdint>

#include "models/lockstep_port.h"
#include "optimized/rescale.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline constexpr double kGateProductScale = 0x1p-30;  // Q0.15 times Q0.15 is Q0.30

// trunc(min(value, limit)) for a value that is not negative.
inline int32_t TruncateUpTo(float value, int32_t limit) {
  return value < static_cast<float>(limit) ? static_cast<int32_t>(value) : limit;
}

inline int16_t CellClipCode(const lockstep_lstm& lstm) {
  return static_cast<int16_t>(TruncateUpTo(lstm.cell_clip / lstm.c.scale, INT16_MAX));
}

inline int CellIntegerBits(const lockstep_lstm& lstm) { return 15 + NearestExponent(lstm.c.scale); }

// The full products of 16-bit lanes.
inline Parts<I32, 2> MultiplyWide(I16 a, I16 b) {
  const auto wide_a = Widen<int32_t>(a);
  const auto wide_b = Widen<int32_t>(b);
  return {wide_a[0] * wide_b[0], wide_a[1] * wide_b[1]};
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
