#include <fmt/core.h>

#include "conformance/judge/add_allowance.h"
#include "conformance/judge/compare.h"
#include "conformance/judge/leeway.h"
#include "models/ops/instance.h"

namespace lockstep {
namespace {

std::string Coordinates(const Shape& shape, int64_t index) {
  Shape coordinates = shape;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    coordinates[axis] = static_cast<int32_t>(index % shape[axis]);
  }
  return ShapeText(coordinates);
}

class ElementJudge {
 public:
  ElementJudge(const Case& test, const Profile& profile) : test_(test), profile_(profile) {}

  // Only once.
  Verdict Run(const Expectation& expected, const Outcome& outcome) {
    const Mode mode = *ModeOf(test_.model);
    const bool as_add = !Leeway::IsFor(mode);
    // Even a result that equals the reference's has an error to measure under these.
    const bool measured =
        !as_add             ? Leeway::IsMeasured(mode, profile_)
        : IsQuantized(mode) ? profile_.one_step_add
                            : Info(mode).values == LOCKSTEP_FLOAT32 && profile_.has_narrow_floats();
    const bool overflows = expected.situations.HasAnywhere(kOverflow);
    std::optional<Instance> operands;
    std::optional<Leeway> leeway;
    if (measured || outcome.calls != expected.calls) {
      if (!as_add) leeway.emplace(test_, profile_);
      if (as_add && AddAllowance::Applies(mode, profile_)) operands.emplace(test_.model);
    }
    Interval common = Interval::Unbounded();  // the values that every element may have
    for (int call = 0; call < std::ssize(expected.calls); ++call) {
      const Array &got = outcome.calls[call].outputs[0], &right = expected.calls[call].outputs[0];
      std::optional<AddAllowance> allowance;
      if (operands) {
        operands->Apply(test_.calls[call]);
        allowance.emplace(operands->View(), profile_);
      }
      const int64_t count = !measured && !overflows && got == right ? 0 : right.size();
      const int64_t width = right.shape.empty() || count == 0 ? 1 : right.shape.back();
      tally_.BeginCall(call, count / width, width);
      for (int index = 0; index < count; ++index) {
        const double distance = Distance(got, right, index);
        const bool undefined = overflows && expected.undefined_steps.Has(call, {.row = index});
        tally_.weak += undefined;
        if (undefined || (distance == 0 && !measured)) continue;
        const Allowed allowed = allowance ? allowance->At(index, right.Get(index))
                                : leeway  ? leeway->At(call, index)
                                          : Allowed();
        const Interval range = allowed.range.value_or(Interval{INFINITY, -INFINITY});
        common = {std::max(common.low, range.low), std::min(common.high, range.high)};
        out_of_range_ |= !allowed.in_range;
        if (allowed.in_range)
          tally_.Picture(index / width, index % width,
                         Compare(got, right, index, distance, allowed));
      }
      tally_.elements += right.size();
    }
    if (out_of_range_ && !tally_.failed()) return OutOfRange(profile_.arithmetic.value_format);
    tally_.constant_passes =
        IsConstant(expected.calls) || (measured && !as_add && common.low <= common.high);
    return std::move(tally_).Finish(test_.constant_on_purpose);
  }

 private:
  // Returns the error over its bound.
  double Compare(const Array& got, const Array& right, int index, double distance,
                 const Allowed& allowed) {
    const double value = got.Get(index);
    const std::optional<Interval>& range = allowed.range;
    const bool listed = distance == 0 || std::ranges::count(allowed.others, value) > 0;
    if (listed || (range && range->Holds(value))) {
      if (allowed.exact && std::isfinite(*allowed.exact)) {
        IsFloat(got.type) ? tally_.errors.AddFloat(value, *allowed.exact)
                          : tally_.errors.AddCode(value, *allowed.exact);
      }
      const double used =
          listed || range->radius() == 0 ? 0 : std::fabs(value - range->middle()) / range->radius();
      tally_.bound_used = std::max(tally_.bound_used, used);
      return used;
    }
    const double beyond = range ? range->DistanceTo(value) : distance;
    tally_.Wrong(
        FailureKind::kValue, {.element = index}, beyond,
        DeviationOf(got.type, value, right.Get(index), IsFloat(got.type) ? distance : beyond), [&] {
          return fmt::format("element {} at {}: got {}, allowed {}", index,
                             Coordinates(right.shape, index), got.ElementText(index),
                             range ? AllowedText(*range) : "exactly " + right.ElementText(index));
        });
    return WrongRatio(beyond);
  }

  const Case& test_;
  const Profile& profile_;
  Tally tally_;
  bool out_of_range_ = false;
};

}  // namespace

Verdict CompareElements(const Case& test, const Expectation& expected, const Outcome& outcome,
                        const Profile& profile) {
  return ElementJudge(test, profile).Run(expected, outcome);
}

}  // namespace lockstep
