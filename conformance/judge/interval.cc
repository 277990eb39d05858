#include "conformance/judge/interval.h"

#include <bit>

namespace lockstep {
namespace {

constexpr double kFlushed = FLT_MIN;  // what an operation loses if it flushes a subnormal

// The noise of tanh(factor * v), from its steepest slope within reach.
double NoiseOfTanh(Interval v, double factor) {
  if (v.noise == 0) return 0;
  const Interval reach = v.WithItsNoise();
  const double decay = std::exp(-2 * factor * std::max({reach.low, -reach.high, 0.0}));
  return v.noise * factor * 4 * decay / ((1 + decay) * (1 + decay));
}

// Of both ends. They are seldom far apart, and then a short series is as exact as a second exp.
Interval SigmoidOfEnds(double low, double high) {
  const double at_high = std::exp(-high), w = high - low;
  const double at_low = w < 0x1p-10 && high < 700
                            ? at_high * (1 + w * (1 + w * (0.5 + w * (1.0 / 6 + w * (1.0 / 24)))))
                            : std::exp(-low);
  return {1 / (1 + at_low), 1 / (1 + at_high)};
}

}  // namespace

double AlikePairs(std::span<const double> values) {
  struct Group {
    double magnitude = 0, count = 0;
  };
  const int bits = std::bit_width(values.size()) + 1;
  std::vector<Group> table(size_t{1} << bits);
  double pairs = 0;
  for (const double value : values) {
    const double magnitude = std::fabs(value);
    if (!(magnitude > 0)) continue;
    size_t at = std::bit_cast<uint64_t>(magnitude) * 0x9e3779b97f4a7c15 >> (64 - bits);
    while (table[at].count > 0 && table[at].magnitude != magnitude)
      at = (at + 1) & (table.size() - 1);
    table[at].magnitude = magnitude;
    pairs += 2 * table[at].count++;
  }
  return pairs;
}

IntervalMath::IntervalMath(const Profile& profile, Basis basis)
    : basis_(basis),
      values_(profile.arithmetic.value_format),
      sums_(profile.sum_format),
      flushed_below_(narrow() && profile.flush_subnormals ? LimitsOf(values_).min_normal : 0),
      unit_(std::ldexp(1, -profile.float_bits)),
      sum_unit_(std::max(unit_, LimitsOf(sums_).unit)),
      activation_error_(profile.activation_error),
      as_in_edition_3_(profile.as_in_edition_3) {}

[[gnu::always_inline]] Interval IntervalMath::Clamp(Interval v, double low, double high) {
  const Interval reach = v.WithItsNoise();
  const bool flat = reach.high <= low || reach.low >= high;
  met_corner_ |= !flat && (reach.low < low || reach.high > high);
  return {std::clamp(v.low, low, high), std::clamp(v.high, low, high), flat ? 0 : v.noise};
}

// Rounding keeps the order of values, so it takes an end no further than to that end's neighbour.
Interval IntervalMath::MaybeNarrowed(Interval v) { return Hull(v, Narrowed(v)); }

Interval IntervalMath::Narrowed(Interval v) {
  if (!(v.magnitude() <= LimitsOf(values_).max)) {
    overflowed_ = true;
    return {};
  }
  v = {RoundTo(values_, v.low), RoundTo(values_, v.high)};
  return v.low < flushed_below_ && v.high > -flushed_below_ ? Hull(v, {}) : v;
}

[[gnu::always_inline]] Interval IntervalMath::Rounded(Interval exact) {
  if (InRange(exact).magnitude() == 0) return exact;
  overflowed_ |= !(exact.magnitude() <= FLT_MAX);
  return Stored({exact.low - unit_ * std::fabs(exact.low) - kFlushed,
                 exact.high + unit_ * std::fabs(exact.high) + kFlushed, exact.noise});
}

void IntervalMath::NotePart(Interval part, Sum& sum) const {
  if (part.magnitude() == 0) return;
  ++sum.parts;
  sum.part_magnitudes += part.magnitude();
  sum.part_roundings += RoundingError(values_, part.magnitude()) + flushed_below_;
}

// The roundings beyond the first are those of scaling an integer sum, in float32.
void IntervalMath::AddNarrowPart(Interval part, Sum& sum, int roundings) const {
  sum.Add(part * Slack(roundings - 1));
  NotePart(part, sum);
}

void IntervalMath::AddTerms(const Sum& other, double sign, Sum& sum) const {
  if (other.terms == 0) return AddPart(Interval::Around(sign * other.middle, other.radius), sum);
  sum.middle += sign * other.middle;
  for (const auto member : {&Sum::radius, &Sum::magnitudes, &Sum::terms, &Sum::parts,
                            &Sum::part_magnitudes, &Sum::part_roundings})
    sum.*member += other.*member;
}

// What a narrow format loses before the sum's last rounding.
double IntervalMath::NarrowRoundingOf(const Sum& sum) const {
  if (sums_ == FloatFormat::kFloat32) {
    if (sum.parts < 2) return 0;
    const double peak = (sum.part_magnitudes + std::fabs(sum.middle) + sum.radius) / 2;
    const double each = RoundingError(values_, peak + sum.part_roundings) + flushed_below_;
    return sum.part_roundings + (sum.parts - 2) * each;
  }
  // Each product rounds, and each addition, whose error may raise the next partial sum.
  double error =
      sum_unit_ * sum.magnitudes + sum.terms * (RoundingError(sums_, 0) + flushed_below_);
  for (int added = 2; added < sum.terms && error < sum.magnitudes; ++added)
    error += RoundingError(sums_, sum.peak() + error) + flushed_below_;
  return error;
}

// The error of adding the terms up, around 0.
[[gnu::always_inline]] Interval IntervalMath::RoundingOf(const Sum& sum) const {
  const double worst = sum.terms * (unit_ * sum.magnitudes + 2 * kFlushed);
  if (!statistical()) return Interval::Around(0, worst);
  // An addition's error is uniform within `most`. The products' errors count as four more.
  const double most = unit_ * sum.peak();
  const double noise = most * std::sqrt((sum.terms + 4 + sum.alike_pairs) / 3);
  const double drift = most * sum.absorbed + sum.terms * 2 * kFlushed;
  return drift + 2 * noise < worst ? Interval::Around(0, drift, noise) : Interval::Around(0, worst);
}

[[gnu::always_inline]] Interval IntervalMath::Total(const Sum& sum) {
  overflowed_ |= !(sum.magnitudes <= FLT_MAX);
  longest_sum_ = std::max(longest_sum_, sum.terms);
  const Interval rounding = RoundingOf(sum);
  const double variance = sum.variance + rounding.noise * rounding.noise;
  const Interval total = Interval::Around(sum.middle, sum.radius + rounding.high,
                                          sum.noise + (variance > 0 ? std::sqrt(variance) : 0));
  // Its ends may pass the largest float by a rounding, as with a bias that is that float.
  InRange({.noise = total.noise});
  if (!narrow()) return total;
  const double lost = NarrowRoundingOf(sum);
  const double largest = sums_ == values_ ? sum.peak() + lost : sum.part_magnitudes;
  overflowed_ |= !(largest <= LimitsOf(values_).max);
  return Stored({total.low - lost, total.high + lost});
}

Interval IntervalMath::Sigmoid(Interval v) {
  const Interval ends = SigmoidOfEnds(v.low, v.high);
  return Stored(
      {ends.low - activation_error_, ends.high + activation_error_, NoiseOfTanh(v, 0.5) / 2});
}

Interval IntervalMath::Activate(lockstep_activation activation, Interval v) {
  switch (activation) {
    case LOCKSTEP_RELU:
      return Clamp(v, 0, INFINITY);
    case LOCKSTEP_RELU_N1_TO_1:
      return Clamp(v, -1, 1);
    case LOCKSTEP_RELU6:
      return Clamp(v, 0, 6);
    case LOCKSTEP_TANH: {
      const Interval ends = SigmoidOfEnds(2 * v.low, 2 * v.high);
      return Stored({2 * ends.low - 1 - activation_error_, 2 * ends.high - 1 + activation_error_,
                     NoiseOfTanh(v, 1)});
    }
    case LOCKSTEP_SIGN_BIT:  // a zero may have either sign
      met_corner_ |= v.WithItsNoise().Holds(0);
      return {v.WithItsNoise().high < 0 ? 1.0 : 0.0, v.WithItsNoise().low <= 0 ? 1.0 : 0.0};
    default:
      return v;
  }
}

[[gnu::always_inline]] Interval IntervalMath::Clip(Interval v, double limit) {
  if (!(limit > 0)) return v;
  const Interval clipped = Clamp(v, -limit, limit);
  if (!narrow() || limit > LimitsOf(values_).max) return clipped;
  const double rounded = RoundTo(values_, limit);
  return Hull(clipped, Clamp(v, -rounded, rounded));
}

}  // namespace lockstep
