#include <fmt/core.h>

#include <cfloat>

#include "conformance/judge/case_bounds.h"
#include "conformance/judge/compare.h"
#include "conformance/judge/error_spread.h"
#include "models/ops/view.h"

namespace lockstep {
namespace {

// In shorter sums the worst case is about as narrow, so the statistical bound is not worth its
// time.
constexpr int kLongSum = 64, kLongSumIfInconclusive = 16;

class AnchoredJudge {
 public:
  AnchoredJudge(const Case& test, const UndefinedSteps& undefined, const Profile& profile,
                Basis basis)
      : test_(test),
        undefined_(undefined),
        profile_(profile),
        format_(profile.arithmetic.value_format),
        basis_(basis),
        bounds_(test.model, profile, basis) {}

  double longest_sum() const { return bounds_.longest_sum(); }

  // Only once.
  Verdict Run(const Outcome& outcome) {
    bool bounded = true;
    for (int call = 0; call < std::ssize(test_.calls); ++call) {
      const auto parts = PartsOf(bounds_.Apply(test_.calls[call]));
      const lockstep_sequence& sequence = parts[0].sequence;
      int columns = 0;
      for (const lockstep_op& part : parts) columns += part.sequence.outputs;
      tally_.BeginCall(call, has_steps_ ? sequence.steps : sequence.batch, columns);
      ErrorSpread spreads[2];
      bounded &= bounds_.Walk([&](const CaseBounds::Element& element, Interval bound) {
        const float y = outcome.calls[call].outputs[element.output].As<float>()[element.index];
        if (!HasResult(call, element.position, bound)) {
          tally_.Skip();
          return Interval::Unbounded();
        }
        JudgeElement(element, y, bound.WithItsNoise());
        spreads[element.column >= sequence.outputs].Add(element.position, y, bound);
        return std::isfinite(y) ? Interval::Exactly(y) : bound;
      });
      tally_.spread = tally_.failed();
      if (!bounded && profile_.as_in_edition_3) {
        if (tally_.failed()) break;
        return OutOfRange(format_);
      }
      for (size_t part = 0; part < parts.size(); ++part)
        JudgeSpread(spreads[part], parts[part].sequence.outputs,
                    parts.size() == 1 ? ""
                    : part == 0       ? "forward"
                                      : "backward");
      if (sequence.batch > 0) JudgeStates(call, outcome.calls[call], sequence.batch);
      tally_.spread = tally_.failed();
    }
    tally_.constant_passes = common_.low <= common_.high;
    const Verdict verdict = std::move(tally_).Finish(test_.constant_on_purpose);
    return !bounded && verdict.status == Status::kInconclusive ? OutOfRange(format_) : verdict;
  }

 private:
  std::string Place(Position position, std::string_view name) const {
    return has_steps_ ? PlaceText(position, name)
                      : fmt::format("row {}, element {}", position.row, position.element);
  }

  bool HasResult(int call, Position position, Interval bound) const {
    return profile_.as_in_edition_3 ||
           (std::isfinite(bound.radius()) && !undefined_.Has(call, position));
  }

  void JudgeElement(const CaseBounds::Element& element, float y, Interval bound) {
    const double error = std::fabs(y - bound.middle());
    const double ratio = error == 0 ? 0 : error / bound.radius();
    const bool weak = bounds_.IsWeak(bound);
    ++tally_.elements;
    tally_.weak += weak;
    common_ = {std::max(common_.low, bound.low), std::min(common_.high, bound.high)};
    tally_.Picture(has_steps_ ? element.position.step : element.position.row, element.column,
                   ratio);
    // A NaN or an infinity usually comes from an activation that was given too much.
    const bool explains = !std::isfinite(y) && has_steps_ && !test_.of_version_1;
    Compare(FailureKind::kValue, element.position, element.direction, y, bound,
            explains ? element.largest_argument : 0);
    if (weak) return;
    // Where a tie or a clamp is in doubt, the middle of a bound is not the exact result. In a
    // narrow format nearly all are, but count for no more than its roundings.
    if (bounds_.met_tie() && format_ == FloatFormat::kFloat32) return;
    tally_.errors.AddFloat(y, bound.middle());
    if (y > bound.low && y < bound.high) tally_.bound_used = std::max(tally_.bound_used, ratio);
  }

  void Compare(FailureKind kind, Position position, std::string_view name, float value,
               Interval bound, double argument = 0) {
    if (bound.Holds(value)) return;
    const Deviation deviation = std::isfinite(value) ? Deviation::kOther : Deviation::kNotFinite;
    tally_.Wrong(kind, position, bound.DistanceTo(value), deviation, [&] {
      std::string allowed = AllowedText(bound);
      if (basis_ == Basis::kStatistical) allowed += " by the statistical bound";
      if (argument > 8)
        allowed += fmt::format("; an activation's argument is {:.3g} here", argument);
      return fmt::format("{}: got {:.9g}, allowed {}", Place(position, name), value, allowed);
    });
  }

  void JudgeSpread(const ErrorSpread& spread, int width, std::string_view direction) {
    const std::string excess = tally_.failed() ? "" : spread.Excess(width);
    if (excess.empty()) return;
    const ErrorSpread::Worst& worst = spread.worst();
    tally_.Wrong(FailureKind::kValue, worst.position, worst.error, Deviation::kOther, [&] {
      return fmt::format("{}: got {:.9g} for {:.9g}. Over the whole call, {}",
                         Place(worst.position, direction), worst.y, worst.exact, excess);
    });
  }

  // h has to be the last output. What is read of c narrows it for the next call.
  void JudgeStates(int call, const CallResult& result, int batch) {
    const std::vector<std::string> names = StateNames(test_.model.op);
    for (size_t state = 0; state < result.states.size(); ++state) {
      if (!result.states[state]) continue;
      const std::span<const float> values = result.states[state]->As<float>();
      for (int64_t index = 0; index < std::ssize(values); ++index) {
        const Interval known = bounds_.states[state][index].WithItsNoise();
        const Position position =
            StatePosition(index, std::ssize(values) / batch, names[state].ends_with("_bw"));
        if (!HasResult(call, position, known)) continue;
        // A state that no step has touched may yet have been loaded and stored.
        const Interval stored = {RoundTo(format_, known.low), RoundTo(format_, known.high)};
        Compare(FailureKind::kState, position, names[state], values[index],
                format_ == FloatFormat::kFloat32 ? known : Hull(known, stored));
        bounds_.states[state][index] = Interval::Exactly(values[index]);
      }
    }
  }

  const Case& test_;
  const UndefinedSteps& undefined_;
  const Profile& profile_;
  const FloatFormat format_;
  const Basis basis_;
  const bool has_steps_ = HasState(test_.model.op);
  CaseBounds bounds_;
  Interval common_ = {-INFINITY, INFINITY};  // the values that every output's bound holds
  Tally tally_;
};

}  // namespace

Verdict CompareAnchored(const Case& test, const UndefinedSteps& undefined, const Outcome& outcome,
                        const Profile& profile) {
  AnchoredJudge worst_case(test, undefined, profile, Basis::kWorstCase);
  Verdict verdict = worst_case.Run(outcome);
  const bool passes = verdict.status == Status::kPass;
  // With fewer bits, so many terms are absorbed that the roundings are not independent.
  if (verdict.failure || test.of_version_1 || profile.float_bits < FLT_MANT_DIG ||
      profile.has_narrow_floats() ||
      worst_case.longest_sum() < (passes ? kLongSum : kLongSumIfInconclusive))
    return verdict;
  Verdict statistical = AnchoredJudge(test, undefined, profile, Basis::kStatistical).Run(outcome);
  const bool decides = statistical.failure || (!passes && statistical.status == Status::kPass);
  return decides ? statistical : verdict;
}

}  // namespace lockstep
