// Arithmetic that keeps fewer bits than float32, as matrix units and estimate instructions do.
#pragma once

#include <bit>
#include <span>

#include "faults/kernels.h"

namespace lockstep::faults {

inline float ThroughHalf(float v) { return HalfToFloat(FloatToHalf(v)); }

// Rounds toward zero.
inline float KeepFractionBits(float v, int bits) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(v) >> (23 - bits) << (23 - bits));
}

using CoarseDot = float (*)(std::span<const float> weights, std::span<const float> values);
// Null unless the planted fault is such a product.
CoarseDot CoarseDotOf(Bug bug);

}  // namespace lockstep::faults
