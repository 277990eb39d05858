// Interval arithmetic that holds the result of any correct float32 kernel. See docs/judging.md.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "conformance/judge/profile.h"

namespace lockstep {

struct Interval {
  double low = 0, high = 0;

  static Interval Exactly(double value) { return {value, value}; }
  static Interval Around(double middle, double radius) {
    return {middle - radius, middle + radius};
  }

  double middle() const { return (low + high) / 2; }
  double radius() const { return (high - low) / 2; }
  double magnitude() const { return std::max(-low, high); }
  bool Holds(double value) const { return value >= low && value <= high; }
};
using Intervals = std::vector<Interval>;

inline Intervals ExactIntervals(std::span<const float> values) {
  Intervals intervals(values.size());
  std::ranges::transform(values, intervals.begin(), Interval::Exactly);
  return intervals;
}

// The exact product.
inline Interval operator*(Interval a, Interval b) {
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

// Terms that a kernel may add in any order, fused or not.
struct Sum {
  double middle = 0, radius = 0;
  double magnitudes = 0;
  double terms = 0;  // exact zeros do not count

  void Add(Interval term, int roundings = 1) {
    if (term.magnitude() == 0) return;
    middle += term.middle();
    radius += term.radius();
    magnitudes += term.magnitude();
    terms += roundings;
  }
};

class IntervalMath {
 public:
  explicit IntervalMath(const Profile& profile);

  Interval Total(const Sum& sum);
  Interval Add(Interval a, Interval b) { return Rounded({a.low + b.low, a.high + b.high}); }
  Interval Multiply(Interval a, Interval b) { return Rounded(a * b); }
  Interval Sigmoid(Interval v) const;
  Interval Activate(lockstep_activation activation, Interval v) const;
  // A limit of 0 turns clipping off.
  static Interval Clip(Interval v, double limit);
  void Normalize(Intervals& v);

  // 1 give or take that many roundings.
  Interval Slack(double roundings) const { return Interval::Around(1, roundings * unit_); }
  // Whether anything so far may have left the range of float32, so that no bound holds.
  bool overflowed() const { return overflowed_; }

 private:
  Interval Rounded(Interval exact);

  double unit_;
  double activation_error_;
  bool overflowed_ = false;
};

}  // namespace lockstep
