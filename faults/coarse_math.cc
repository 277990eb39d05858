#include "faults/coarse_math.h"

#include <cmath>

namespace lockstep::faults {
namespace {

using Terms = std::span<const float>;

float TruncatingDot(Terms weights, Terms values) {
  float sum = 0;
  for (size_t j = 0; j < values.size(); ++j) {
    const double exact = sum + double{weights[j]} * values[j];
    sum = static_cast<float>(exact);
    if (std::fabs(sum) > std::fabs(exact)) sum = std::nextafter(sum, 0.0f);
  }
  return sum;
}

float FixedPointDot(Terms weights, Terms values) {
  float largest = 0;
  for (size_t j = 0; j < values.size(); ++j) {
    largest = std::max(largest, std::fabs(weights[j] * values[j]));
  }
  if (largest == 0 || std::isinf(largest)) return largest;
  const double unit = std::ldexp(1.0, std::ilogb(largest) - 21);
  double units = 0;
  for (size_t j = 0; j < values.size(); ++j) units += std::floor(weights[j] * values[j] / unit);
  return static_cast<float>(units * unit);
}

std::pair<float, float> Bfloat16Pair(float v) {
  const float high = KeepFractionBits(v, 7);
  return {high, KeepFractionBits(v - high, 7)};
}

float Bfloat16PairDot(Terms weights, Terms values) {
  float sum = 0;
  for (size_t j = 0; j < values.size(); ++j) {
    const auto [w_high, w_low] = Bfloat16Pair(weights[j]);
    const auto [v_high, v_low] = Bfloat16Pair(values[j]);
    sum += w_high * v_high + (w_high * v_low + w_low * v_high);
  }
  return sum;
}

}  // namespace

CoarseDot CoarseDotOf(Bug bug) {
  if (bug("long-sum-truncates")) return TruncatingDot;
  if (bug("long-sum-in-fixed-point")) return FixedPointDot;
  return bug("long-sum-in-bfloat16-pairs") ? Bfloat16PairDot : nullptr;
}

}  // namespace lockstep::faults
