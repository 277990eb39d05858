#include <fmt/core.h>

#include "conformance/judge/case_bounds.h"
#include "conformance/judge/compare.h"
#include "conformance/judge/tally.h"
#include "models/ops/view.h"

namespace lockstep {
namespace {

class AnchoredJudge {
 public:
  AnchoredJudge(const Case& test, const Profile& profile)
      : test_(test), bounds_(test.model, profile) {}

  Verdict Run(const Outcome& outcome) && {
    for (int call = 0; call < std::ssize(test_.calls); ++call) {
      const auto parts = PartsOf(bounds_.Apply(test_.calls[call]));
      const lockstep_sequence& sequence = parts[0].sequence;
      int columns = 0;
      for (const lockstep_op& part : parts) columns += part.sequence.outputs;
      tally_.BeginCall(call, sequence.steps, columns);
      const bool bounded = bounds_.Walk([&](const CaseBounds::Element& element, Interval bound) {
        const float y = outcome.calls[call].outputs[element.output].As<float>()[element.index];
        JudgeElement(element, y, bound);
        return std::isfinite(y) ? Interval::Exactly(y) : bound;
      });
      tally_.spread = tally_.failed();
      if (!bounded && tally_.failed()) break;
      if (!bounded) {
        return {.status = Status::kInconclusive, .note = "a sum may overflow float32"};
      }
      if (sequence.batch > 0) JudgeStates(outcome.calls[call], sequence.batch);
      tally_.spread = tally_.failed();
    }
    tally_.constant_passes = common_.low <= common_.high;
    return std::move(tally_).Finish(test_.constant_on_purpose);
  }

 private:
  void JudgeElement(const CaseBounds::Element& element, float y, Interval bound) {
    const double error = std::fabs(y - bound.middle());
    const double ratio = error == 0 ? 0 : error / bound.radius();
    const bool weak = bounds_.IsWeak(bound);
    ++tally_.elements;
    tally_.weak += weak;
    common_ = {std::max(common_.low, bound.low), std::min(common_.high, bound.high)};
    tally_.Picture(element.position.step, element.column, ratio);
    Compare(FailureKind::kValue, element.position, element.direction, y, bound);
    // A clamp, a tie or SIGN_BIT puts a right value at the very end of its interval.
    if (!weak && !bounds_.met_tie() && y > bound.low && y < bound.high) {
      tally_.bound_used = std::max(tally_.bound_used, ratio);
    }
  }

  void Compare(FailureKind kind, Position position, std::string_view name, float value,
               Interval bound) {
    if (bound.Holds(value)) return;
    tally_.Wrong(kind, position, std::fabs(value - bound.middle()) - bound.radius(), [&] {
      const std::string allowed = bound.low == bound.high
                                      ? fmt::format("exactly {:.9g}", bound.low)
                                      : fmt::format("{:.9g} to {:.9g}", bound.low, bound.high);
      return fmt::format("{}: got {:.9g}, allowed {}", PlaceText(position, name), value, allowed);
    });
  }

  // h has to be the last output. What is read of c narrows it for the next call.
  void JudgeStates(const CallResult& result, int batch) {
    const std::vector<std::string> names = StateNames(test_.model.op);
    for (size_t state = 0; state < result.states.size(); ++state) {
      if (!result.states[state]) continue;
      const std::span<const float> values = result.states[state]->As<float>();
      for (int64_t index = 0; index < std::ssize(values); ++index) {
        Compare(FailureKind::kState, StatePosition(index, std::ssize(values) / batch), names[state],
                values[index], bounds_.states[state][index]);
      }
      bounds_.states[state] = ExactIntervals(values);
    }
  }

  const Case& test_;
  CaseBounds bounds_;
  Interval common_ = {-INFINITY, INFINITY};  // the values that every output's bound holds
  Tally tally_;
};

}  // namespace

Verdict CompareAnchored(const Case& test, const Outcome& outcome, const Profile& profile) {
  return AnchoredJudge(test, profile).Run(outcome);
}

}  // namespace lockstep
