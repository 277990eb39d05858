#include <fmt/core.h>

#include "conformance/judge/compare.h"
#include "conformance/judge/step_bounds.h"
#include "conformance/judge/tally.h"
#include "models/ops/instance.h"
#include "models/ops/view.h"

namespace lockstep {
namespace {

class AnchoredJudge {
 public:
  AnchoredJudge(const Case& test, const Profile& profile)
      : test_(test), profile_(profile), instance_(test.model), states_(test.model.StateTensors()) {}

  Verdict Run(const Outcome& outcome) && {
    for (int call = 0; call < std::ssize(test_.calls) && !tally_.failed(); ++call) {
      Start(call);
      if (!JudgeOutput(call, outcome.calls[call].output)) {
        return {.status = Status::kInconclusive, .note = "a sum may overflow float32"};
      }
      if (!tally_.failed()) JudgeStates(outcome.calls[call]);
    }
    tally_.constant_passes = common_.low <= common_.high;
    return std::move(tally_).Finish(test_.constant_on_purpose);
  }

 private:
  // A state is known exactly when the call sets it, and otherwise carries on.
  void Start(int index) {
    const Call& call = test_.calls[index];
    instance_.Apply(call);
    for (size_t state = 0; state < states_.size(); ++state) {
      const bool written = std::ranges::count(call.writes, states_[state], &Write::tensor) > 0;
      if (index == 0 || call.reset || written) {
        bounds_[state] = ExactIntervals(instance_.value(states_[state]).As<float>());
      }
    }
  }

  // False if no bound holds.
  bool JudgeOutput(int call, const Array& output) {
    const lockstep_op op = instance_.View();
    const lockstep_sequence& sequence = op.sequence;
    StepBounds step_bounds(op, profile_);
    batch_ = sequence.batch;
    tally_.BeginCall(call, sequence.steps, sequence.outputs);
    for (int step = 0; step < sequence.steps; ++step) {
      for (int row = 0; row < sequence.batch; ++row) {
        const int64_t index = RowIndex(sequence, row, step);
        const std::span<Interval> h = StateRow(0, row);
        const Intervals bounds = step_bounds.Step(Row<float>(sequence.x, index, sequence.inputs),
                                                  {h.begin(), h.end()}, StateRow(1, row));
        if (step_bounds.overflowed()) return tally_.failed();
        met_tie_ |= step_bounds.met_tie();
        for (int j = 0; j < sequence.outputs; ++j) {
          const float y = output.As<float>()[index * sequence.outputs + j];
          JudgeElement({step, row, j}, y, bounds[j]);
          h[j] = std::isfinite(y) ? Interval::Exactly(y) : bounds[j];
        }
      }
    }
    return true;
  }

  std::span<Interval> StateRow(int state, int row) {
    const size_t width = bounds_[state].size() / batch_;
    return std::span(bounds_[state]).subspan(row * width, width);
  }

  void JudgeElement(Position position, float y, Interval bound) {
    const double error = std::fabs(y - bound.middle());
    const double ratio = error == 0 ? 0 : error / bound.radius();
    const bool weak = 2 * bound.radius() > profile_.weak_width * std::max(1.0, bound.magnitude());
    ++tally_.elements;
    tally_.weak += weak;
    common_ = {std::max(common_.low, bound.low), std::min(common_.high, bound.high)};
    tally_.Picture(position.step, position.element, ratio);
    Compare(FailureKind::kValue, position, "", y, bound);
    // A clamp, a tie or SIGN_BIT puts a right value at the very end of its interval.
    if (!weak && !met_tie_ && y > bound.low && y < bound.high) {
      tally_.bound_used = std::max(tally_.bound_used, ratio);
    }
  }

  void Compare(FailureKind kind, Position position, const char* state, float value,
               Interval bound) {
    if (bound.Holds(value)) return;
    tally_.Wrong(kind, position, std::fabs(value - bound.middle()) - bound.radius(), [&] {
      const std::string allowed = bound.low == bound.high
                                      ? fmt::format("exactly {:.9g}", bound.low)
                                      : fmt::format("{:.9g} to {:.9g}", bound.low, bound.high);
      return fmt::format("{}: got {:.9g}, allowed {}", PlaceText(position, state), value, allowed);
    });
  }

  // h has to be the last output. What is read of c narrows it for the next call.
  void JudgeStates(const CallResult& result) {
    for (size_t state = 0; state < result.states.size(); ++state) {
      if (!result.states[state] || batch_ == 0) continue;
      const std::span<const float> values = result.states[state]->As<float>();
      const int64_t width = std::ssize(values) / batch_;
      for (int64_t index = 0; index < std::ssize(values); ++index) {
        Compare(FailureKind::kState,
                {.row = static_cast<int>(index / width), .element = index % width},
                state == 0 ? "h" : "c", values[index], bounds_[state][index]);
      }
      bounds_[state] = ExactIntervals(values);
    }
  }

  const Case& test_;
  const Profile& profile_;
  Instance instance_;
  const std::vector<int> states_;
  int batch_ = 0;
  bool met_tie_ = false;
  Intervals bounds_[2];                      // h and c
  Interval common_ = {-INFINITY, INFINITY};  // the values that every output's bound holds
  Tally tally_;
};

}  // namespace

Verdict CompareAnchored(const Case& test, const Outcome& outcome, const Profile& profile) {
  return AnchoredJudge(test, profile).Run(outcome);
}

}  // namespace lockstep
