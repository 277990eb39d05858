#include "conformance/judge/leeway.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "models/ops/operator.h"

namespace lockstep {
namespace {

// The relative error of one rounding, where the profile's floats are coarser than float32.
double CoarseUnit(const Profile& profile) {
  if (profile.has_narrow_floats()) return LimitsOf(profile.arithmetic.value_format).unit;
  return profile.float_bits < FLT_MANT_DIG ? std::ldexp(1, -profile.float_bits) : 0;
}

std::vector<long double> SeriesIn(const reference::Trace& trace, std::string_view name) {
  const auto found = std::ranges::find(trace.series(), name, &reference::Trace::Series::name);
  return found == trace.series().end() ? std::vector<long double>() : found->values;
}

}  // namespace

Leeway::Leeway(const Case& test, const Profile& profile)
    : model_(test.model),
      mode_(*ModeOf(test.model)),
      profile_(AsItMattersIn(mode_, profile)),
      method_(profile_.arithmetic.MethodOf(mode_)) {
  std::vector<reference::Trace> traces;
  reference::Arithmetic arithmetic = profile.arithmetic;
  ways_.push_back(Expect(test, arithmetic, &traces));
  while (method_ != reference::Method::kDefined && ++arithmetic.way < reference::kMostWays)
    ways_.push_back(Expect(test, arithmetic));
  for (const reference::Trace& trace : traces) {
    exact_.push_back(SeriesIn(trace, reference::kExact));
    doubts_.push_back(SeriesIn(trace, reference::kDoubt));
  }
}

bool Leeway::IsMeasured(Mode mode, const Profile& profile) {
  return IsQuantized(mode) ? profile.arithmetic.MethodOf(mode) == reference::Method::kOneStep
                           : IsActivation(mode);
}

Allowed Leeway::At(int call, int index) const {
  const auto exact = static_cast<double>(exact_[call][index]);
  const Array& expected = ways_[0].calls[call].outputs[0];
  if (!doubts_[call].empty()) {
    const auto doubt = static_cast<double>(doubts_[call][index]);
    return {.range = NearestIntegers(Interval::Around(exact, doubt + 0x1p-22 * std::fabs(exact)))};
  }
  Allowed allowed = IsFloat(expected.type) ? FloatAt(exact) : CodeAt(exact, expected.Get(index));
  for (const Expectation& way : ways_)
    allowed.others.push_back(way.calls[call].outputs[0].Get(index));
  return allowed;
}

Allowed Leeway::FloatAt(double exact) const {
  const FloatFormat format = profile_.arithmetic.value_format;
  const double unit = CoarseUnit(profile_);
  if (!std::isfinite(exact)) return {};
  if (IsActivation(mode_))
    return {.range = Interval::Around(exact, profile_.activation_error + unit * std::fabs(exact)),
            .exact = exact};
  Allowed allowed = {.in_range = std::fabs(exact) <= LimitsOf(format).max};
  if (profile_.flush_subnormals && std::fabs(exact) < LimitsOf(format).min_normal)
    allowed.others = {0};
  // The code, the scale and their product may each be rounded.
  if (unit > 0 && IsQuantized(mode_))
    allowed.range =
        Interval::Around(exact, 3 * std::max(unit * std::fabs(exact), RoundingError(format, 0)));
  return allowed;
}

Allowed Leeway::CodeAt(double exact, double expected) const {
  using enum reference::Method;
  const Tensor& y = *model_.Output();
  const double steps = std::fabs(exact - static_cast<double>(y.zero_point()));
  const bool applies_tanh =
      profile_.arithmetic.add_tanh && model_.options.activation == LOCKSTEP_TANH;
  if (applies_tanh) return {.range = Interval::Around(expected, 1)};
  // Even an exact kernel may have its ratios in float32, which decides a near tie.
  double doubt = 0x1p-22 * steps;
  if (IsActivation(mode_)) {
    const bool is_table = y.type == LOCKSTEP_INT16 && method_ != kExact && method_ != kOneStep;
    if (is_table) return {};
    doubt += profile_.activation_error / y.scale();
  } else if (IsFloat(model_.Input(0)->type) && CoarseUnit(profile_) > 0) {
    doubt = 3 * CoarseUnit(profile_) * std::max(steps, std::fabs(exact));
  } else if (method_ != kOneStep) {
    return {};
  }
  const Interval nearest = NearestIntegers(Interval::Around(exact, doubt));
  if (method_ != kOneStep) return {.range = nearest};
  // At a clamp every kernel is exact, which would hide a bias.
  return {.range = Interval{nearest.low - 1, nearest.high + 1},
          .exact = exact == expected ? std::nullopt : std::optional(exact)};
}

}  // namespace lockstep
