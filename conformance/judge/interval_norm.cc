// Layer norm in intervals.
#include "conformance/judge/interval.h"

namespace lockstep {

// It is common to all of a row's elements, so it counts as no noise of theirs.
double IntervalMath::RoundingOfMean(std::span<const double> terms) const {
  Sum sum = {.alike_pairs = AlikePairs(terms)};
  for (const double term : terms) sum.Add(Interval::Exactly(term));
  const double small = Absorbs(sum);
  for (const double term : terms) sum.absorbed += term != 0 && std::fabs(term) < small;
  return (RoundingOf(sum).WithItsNoise().high + 2 * unit_ * sum.magnitudes) /
         static_cast<double>(terms.size());
}

// What a row's mean and deviation can be off by, and the relative error of its variance.
struct IntervalMath::Moments {
  double mean = 0, variance = 0;
  double mean_radius = 0, mean_rounding = 0, deviation_radius = 0, variance_roundings = 0;
};

IntervalMath::Moments IntervalMath::MomentsOf(const Intervals& v) const {
  const double count = static_cast<double>(v.size());
  Moments moments = {.variance_roundings = count + 4};
  double mean_magnitude = 0, squared_radius = 0;
  for (const Interval& element : v) {
    moments.mean += element.middle() / count;
    moments.mean_radius += element.radius() / count;
    mean_magnitude += element.WithItsNoise().magnitude() / count;
    squared_radius += element.radius() * element.radius() / count;
  }
  for (const Interval& element : v) {
    moments.variance +=
        (element.middle() - moments.mean) * (element.middle() - moments.mean) / count;
  }
  moments.mean_rounding = (count + 2) * sum_unit_ * mean_magnitude;
  if (narrow()) {
    moments.mean_rounding +=
        RoundingError(values_, std::fabs(moments.mean) + moments.mean_radius) + flushed_below_;
    // Each difference from the mean may be stored, and its square, and the variance.
    moments.variance_roundings = ((count + 4) * sum_unit_ + 4 * LimitsOf(values_).unit) / unit_;
  }
  moments.deviation_radius = std::sqrt(squared_radius);
  return moments;
}

// Narrows the roundings, and adds what the elements' noises do to the moments.
void IntervalMath::AddStatistics(const Intervals& v, Moments& moments) const {
  const double count = static_cast<double>(v.size());
  std::vector<double> middles, squares;
  double squared_noise = 0, weighted_noise = 0;
  for (const Interval& element : v) {
    middles.push_back(element.middle());
    squares.push_back((element.middle() - moments.mean) * (element.middle() - moments.mean));
    squared_noise += element.noise * element.noise / count;
    weighted_noise += element.noise * element.noise * squares.back() / count;
  }
  const double noise = std::sqrt(squared_noise), share = kDeviations / std::sqrt(count);
  moments.mean_rounding = std::min(moments.mean_rounding, RoundingOfMean(middles));
  moments.mean_radius += share * noise;
  const double at_most = (1 + share) * noise, deviation = std::sqrt(moments.variance);
  if (deviation <= at_most) {
    moments.deviation_radius += at_most;
    return;
  }
  // The first and the second order of the noises' effect.
  moments.deviation_radius += (share * std::sqrt(weighted_noise) + at_most * at_most) / deviation;
  moments.variance_roundings =
      std::min(count + 4, 4 + RoundingOfMean(squares) / (moments.variance * unit_));
}

void IntervalMath::Normalize(Intervals& v) {
  const double count = static_cast<double>(v.size());
  longest_sum_ = std::max(longest_sum_, count);
  Moments moments = MomentsOf(v);
  if (statistical()) AddStatistics(v, moments);
  Interval deviation = Interval::Around(std::sqrt(moments.variance),
                                        moments.deviation_radius + moments.mean_rounding);
  deviation.low = std::max(deviation.low, 0.0);
  const Interval spread = deviation * deviation * Slack(moments.variance_roundings);
  overflowed_ |= !(spread.high * count <= LimitsOf(sums_).max);
  // Squares underflow in float16, and so does the 1e-8 that keeps the inverse finite.
  const double lost =
      sums_ == FloatFormat::kFloat32 ? 0 : 2 * (RoundingError(sums_, 0) + flushed_below_);
  overflowed_ |= lost > 1e-8 && spread.low <= lost;
  const double least = std::max(spread.low - lost, 0.0);
  // Adding the 1e-8, the root and its inverse each round.
  const double slack = 8 + (sums_ == FloatFormat::kFloat32 ? 0 : 3 * sum_unit_ / unit_);
  const Interval inverse =
      Stored(Interval{1 / std::sqrt(spread.high + lost + 1e-8), 1 / std::sqrt(least + 1e-8)} *
             Slack(slack));

  const double limit =
      std::sqrt(count) * Slack(narrow() ? moments.variance_roundings + slack : count + 12).high;
  for (Interval& element : v) {
    // An element's own error also moves the mean, which takes back part of it.
    const double radius =
        (1 - 2 / count) * element.radius() + moments.mean_radius + moments.mean_rounding;
    const Interval centred =
        Rounded(Interval::Around(element.middle() - moments.mean, radius, element.noise));
    element = Clamp(Multiply(centred, inverse), -limit, limit);
  }
}

}  // namespace lockstep
