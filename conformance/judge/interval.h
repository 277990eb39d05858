// Interval arithmetic that holds the result of any correct kernel in a profile's formats. See
// docs/judging.md.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <span>
#include <vector>

#include "conformance/judge/profile.h"

namespace lockstep {

// How many deviations the statistical bound allows. A right kernel gets past that with a chance
// below 2 * exp(-8^2 / 2), which is 2.5e-14.
inline constexpr double kDeviations = 8;

enum class Basis : uint8_t {
  kWorstCase,    // every rounding errs as far as it can, and all in one direction
  kStatistical,  // those of a long sum are independent, with a mean of zero
};

// A value lies in the interval, give or take a random error whose deviation is at most `noise`.
struct Interval {
  double low = 0, high = 0;
  double noise = 0;  // always 0 in the worst case

  static Interval Exactly(double value) { return {value, value}; }
  static Interval Unbounded() { return {-INFINITY, INFINITY}; }
  static Interval Around(double middle, double radius, double noise = 0) {
    return {middle - radius, middle + radius, noise};
  }

  double middle() const { return (low + high) / 2; }
  double radius() const { return (high - low) / 2; }
  double magnitude() const { return std::max(-low, high); }
  Interval WithItsNoise() const { return {low - kDeviations * noise, high + kDeviations * noise}; }
  bool Holds(double value) const { return value >= low && value <= high; }
  // False if any part is NaN.
  bool FitsFloat32() const {
    const Interval reach = WithItsNoise();
    return reach.low >= -FLT_MAX && reach.high <= FLT_MAX;
  }
  // NaN for a NaN.
  double DistanceTo(double value) const { return std::fabs(value - std::clamp(value, low, high)); }
};
using Intervals = std::vector<Interval>;

inline Intervals ExactIntervals(std::span<const float> values) {
  Intervals intervals(values.size());
  std::ranges::transform(values, intervals.begin(), Interval::Exactly);
  return intervals;
}

inline Interval Hull(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), std::max(a.noise, b.noise)};
}

// Those that its values round to, under any rule for ties.
inline Interval NearestIntegers(Interval v) {
  return {std::ceil(v.low - 0.5) + 0.0, std::floor(v.high + 0.5)};  // + 0.0 turns -0 into 0
}

// The exact product. Two noises may have one source, so they add up in full.
inline Interval operator*(Interval a, Interval b) {
  const double p = a.low * b.low, q = a.low * b.high, r = a.high * b.low, s = a.high * b.high;
  return {std::min(std::min(p, q), std::min(r, s)), std::max(std::max(p, q), std::max(r, s)),
          a.noise * (b.magnitude() + kDeviations * b.noise) + b.noise * a.magnitude()};
}

// Terms that a kernel may add in any order, fused or not.
struct Sum {
  double middle = 0, radius = 0;
  double magnitudes = 0;
  double terms = 0;  // exact zeros do not count

  // A kernel may store each matrix's product as a value, and add the parts as values.
  double parts = 0, part_magnitudes = 0, part_roundings = 0;

  // The rest is for the statistical bound.
  double noise = 0, variance = 0;  // of the terms: those that may depend on each other, and others
  double alike_pairs = 0;          // ordered pairs of terms that may be equal, and so round alike
  double absorbed = 0;             // terms so small that rounding drops them, whatever their sign

  // In any order, no partial sum is larger: that of all the terms of one sign.
  double peak() const { return (magnitudes + std::fabs(middle) + radius) / 2; }

  void Add(Interval term, int roundings = 1) {
    noise += term.noise;
    if (term.magnitude() == 0) return;
    middle += term.middle();
    radius += term.radius();
    magnitudes += term.magnitude();
    terms += roundings;
  }
};

// Ordered pairs of these that have one magnitude, other than 0.
double AlikePairs(std::span<const double> values);

class IntervalMath {
 public:
  IntervalMath(const Profile& profile, Basis basis);

  bool statistical() const { return basis_ == Basis::kStatistical; }
  // A term below this is at the mercy of the sum's last bits.
  double Absorbs(const Sum& sum) const { return 16 * unit_ * sum.peak(); }

  // Whether values have fewer bits than float32.
  bool narrow() const { return values_ != FloatFormat::kFloat32; }
  // Below this, a value that is loaded may count as zero.
  double flushed_below() const { return flushed_below_; }

  // A value that a kernel may or may not round to the format of values.
  Interval Stored(Interval v) { return narrow() ? MaybeNarrowed(v) : MaybeFlushed(v); }
  // A value that it has loaded, as a matrix meets it.
  Interval Loaded(Interval v) { return narrow() ? Narrowed(v) : MaybeFlushed(v); }
  // A number of the model that it may keep in float32: a bias, a clip or a weight in a vector.
  Interval Parameter(double value) { return Stored(Interval::Exactly(value)); }
  // In a narrow format, notes a part of the sum, whose terms it has or will get.
  void NotePart(Interval part, Sum& sum) const;
  void AddPart(Interval part, Sum& sum, int roundings = 1) const {
    narrow() ? AddNarrowPart(part, sum, roundings) : sum.Add(part, roundings);
  }

  // Adds another sum's terms, times a sign. One that has none counts as a single term.
  void AddTerms(const Sum& other, double sign, Sum& sum) const;

  Interval Total(const Sum& sum);
  Interval Add(Interval a, Interval b) {
    return Rounded({a.low + b.low, a.high + b.high, a.noise + b.noise});
  }
  Interval Multiply(Interval a, Interval b) { return Rounded(a * b); }
  Interval Sigmoid(Interval v);
  Interval Activate(lockstep_activation activation, Interval v);
  // A limit of 0 turns clipping off.
  Interval Clip(Interval v, double limit);
  void Normalize(Intervals& v);

  // 1 give or take that many roundings.
  Interval Slack(double roundings) const { return Interval::Around(1, roundings * unit_); }
  // Whether anything in this step may have left the range of its format, so that no bound holds.
  bool overflowed() const { return overflowed_; }
  void BeginStep() { overflowed_ = false; }
  // Every operand and every result comes through here, so no NaN goes unnoticed. The noise counts
  // too: a peephole can square it at each step, while the interval stays narrow.
  Interval InRange(Interval v) {
    overflowed_ |= !v.FitsFloat32() && !as_in_edition_3_;
    return v;
  }
  double longest_sum() const { return longest_sum_; }
  // Whether a clamp or a sign has been in doubt, which puts right values at the ends of their
  // bounds.
  bool met_corner() const { return met_corner_; }

 private:
  struct Moments;
  Moments MomentsOf(const Intervals& v) const;
  void AddStatistics(const Intervals& v, Moments& moments) const;
  Interval Narrowed(Interval v);
  // A subnormal operand may count as zero, and a large factor makes more of that than a rounding.
  static Interval MaybeFlushed(Interval v) {
    if (std::fabs(v.low) < FLT_MIN) v.low = std::min(v.low, 0.0);
    if (std::fabs(v.high) < FLT_MIN) v.high = std::max(v.high, 0.0);
    return v;
  }
  Interval MaybeNarrowed(Interval v);
  void AddNarrowPart(Interval part, Sum& sum, int roundings) const;
  Interval Clamp(Interval v, double low, double high);
  Interval Rounded(Interval exact);
  double NarrowRoundingOf(const Sum& sum) const;
  Interval RoundingOf(const Sum& sum) const;
  double RoundingOfMean(std::span<const double> terms) const;

  Basis basis_;
  double longest_sum_ = 0;
  FloatFormat values_, sums_;
  double flushed_below_;
  double unit_, sum_unit_;  // of float32, and of the format of sums
  double activation_error_;
  bool as_in_edition_3_;
  bool overflowed_ = false, met_corner_ = false;
};

}  // namespace lockstep
