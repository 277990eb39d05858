#include "conformance/judge/interval.h"

#include <cfloat>

namespace lockstep {
namespace {

constexpr double kFlushed = FLT_MIN;  // what an operation loses if it flushes a subnormal

Interval Clamp(Interval v, double low, double high) {
  return {std::clamp(v.low, low, high), std::clamp(v.high, low, high)};
}

}  // namespace

IntervalMath::IntervalMath(const Profile& profile)
    : unit_(std::ldexp(1, -profile.float_bits)), activation_error_(profile.activation_error) {}

Interval IntervalMath::Rounded(Interval exact) {
  if (exact.magnitude() == 0) return exact;
  overflowed_ |= !(exact.magnitude() <= FLT_MAX);
  return {exact.low - unit_ * std::fabs(exact.low) - kFlushed,
          exact.high + unit_ * std::fabs(exact.high) + kFlushed};
}

Interval IntervalMath::Total(const Sum& sum) {
  overflowed_ |= !(sum.magnitudes <= FLT_MAX);
  return Interval::Around(sum.middle,
                          sum.radius + sum.terms * (unit_ * sum.magnitudes + 2 * kFlushed));
}

Interval IntervalMath::Sigmoid(Interval v) const {
  return {1 / (1 + std::exp(-v.low)) - activation_error_,
          1 / (1 + std::exp(-v.high)) + activation_error_};
}

Interval IntervalMath::Activate(lockstep_activation activation, Interval v) const {
  switch (activation) {
    case LOCKSTEP_RELU:
      return Clamp(v, 0, INFINITY);
    case LOCKSTEP_RELU_N1_TO_1:
      return Clamp(v, -1, 1);
    case LOCKSTEP_RELU6:
      return Clamp(v, 0, 6);
    case LOCKSTEP_TANH:
      return {std::tanh(v.low) - activation_error_, std::tanh(v.high) + activation_error_};
    case LOCKSTEP_SIGN_BIT:  // a zero may have either sign
      return {v.high < 0 ? 1.0 : 0.0, v.low <= 0 ? 1.0 : 0.0};
    default:
      return v;
  }
}

Interval IntervalMath::Clip(Interval v, double limit) {
  return limit > 0 ? Clamp(v, -limit, limit) : v;
}

void IntervalMath::Normalize(Intervals& v) {
  const double count = static_cast<double>(v.size());
  double mean = 0, mean_radius = 0, mean_magnitude = 0, squared_radius = 0;
  for (const Interval& element : v) {
    mean += element.middle() / count;
    mean_radius += element.radius() / count;
    mean_magnitude += element.magnitude() / count;
    squared_radius += element.radius() * element.radius() / count;
  }
  double variance = 0;
  for (const Interval& element : v) {
    variance += (element.middle() - mean) * (element.middle() - mean) / count;
  }
  const double mean_rounding = (count + 2) * unit_ * mean_magnitude;
  Interval deviation =
      Interval::Around(std::sqrt(variance), std::sqrt(squared_radius) + mean_rounding);
  deviation.low = std::max(deviation.low, 0.0);
  const Interval spread = deviation * deviation * Slack(count + 4);
  overflowed_ |= !(spread.high * count <= FLT_MAX);
  const Interval inverse =
      Interval{1 / std::sqrt(spread.high + 1e-8), 1 / std::sqrt(std::max(spread.low, 0.0) + 1e-8)} *
      Slack(8);

  const double limit = std::sqrt(count) * Slack(count + 12).high;
  for (Interval& element : v) {
    // An element's own error also moves the mean, which takes back part of it.
    const double radius = (1 - 2 / count) * element.radius() + mean_radius + mean_rounding;
    const Interval centred = Rounded(Interval::Around(element.middle() - mean, radius));
    element = Clamp(Multiply(centred, inverse), -limit, limit);
  }
}

}  // namespace lockstep
