#include <fmt/core.h>

#include "conformance/judge/compare.h"
#include "conformance/judge/integer_step_bounds.h"
#include "models/ops/instance.h"
#include "models/ops/view.h"

namespace lockstep {
namespace {

// The exact result is known too roughly if its interval is wider than both, in steps and in value.
constexpr double kWeakSteps = 2, kWeakWidth = 0x1p-6;

class OneStepJudge {
 public:
  OneStepJudge(const Case& test, const UndefinedSteps& undefined, const Profile& profile)
      : test_(test),
        undefined_(undefined),
        profile_(profile),
        instance_(test.model),
        states_(test.model.StateTensors()) {}

  // Only once.
  Verdict Run(const Outcome& outcome) {
    for (int call = 0; call < std::ssize(test_.calls); ++call) {
      const lockstep_op& op = Apply(call);
      tally_.BeginCall(call, op.sequence.steps, op.sequence.outputs);
      JudgeOutput(call, op, outcome.calls[call].outputs[0]);
      tally_.spread = tally_.failed();
      JudgeStates(call, op, outcome.calls[call]);
      tally_.spread = tally_.failed();
    }
    tally_.constant_passes = common_.low <= common_.high;
    return std::move(tally_).Finish(test_.constant_on_purpose);
  }

 private:
  // A state is known exactly when the call sets it, and otherwise carries on.
  const lockstep_op& Apply(int number) {
    const Call& call = test_.calls[number];
    instance_.Apply(call);
    const lockstep_op& op = PartsOf(instance_.View()).front();
    const auto is_set = [&](int tensor) {
      return number == 0 || call.reset ||
             std::ranges::count(call.writes, tensor, &Write::tensor) > 0;
    };
    if (is_set(states_[0])) h_ = Codes(op.sequence.h, 0, op.sequence.h.count);
    if (is_set(states_[1])) SetCells(instance_.value(states_[1]), op.lstm.c.scale);
    return op;
  }

  void SetCells(const Array& codes, double scale) {
    c_.clear();
    for (const int16_t code : codes.As<int16_t>()) c_.push_back(Interval::Exactly(code * scale));
    exact_c_ = c_;
  }

  void JudgeOutput(int call, const lockstep_op& op, const Array& y) {
    const lockstep_sequence& sequence = op.sequence;
    const IntegerStepBounds bounds(op, profile_, /*allowing=*/true),
        exactly(op, profile_, /*allowing=*/false);
    for (int step = 0; step < sequence.steps; ++step) {
      for (int row = 0; row < sequence.batch; ++row) {
        const auto h = std::span(h_).subspan(int64_t{row} * sequence.outputs, sequence.outputs);
        const auto row_of = [&](Intervals& c) {
          return std::span(c).subspan(int64_t{row} * sequence.cells, sequence.cells);
        };
        const int y_row = RowIndex(sequence, row, step);
        const Intervals results = bounds.Step(y_row, h, row_of(c_));
        const Intervals exact = exactly.Step(y_row, h, row_of(exact_c_));
        for (int j = 0; j < sequence.outputs; ++j) {
          h[j] = static_cast<int32_t>(y.GetInteger(int64_t{y_row} * sequence.outputs + j));
          if (undefined_.Has(call, {step, row})) {
            tally_.Skip();
          } else {
            JudgeElement({step, row, j}, h[j], results[j], exact[j], sequence.h);
          }
        }
      }
    }
  }

  // `result` is what 16-bit gates and cells may make of `exact`.
  void JudgeElement(Position position, double code, Interval result, Interval exact,
                    const lockstep_tensor& h) {
    const IntegerRange range = RangeOf(h.type);
    const auto min = static_cast<double>(range.min), max = static_cast<double>(range.max);
    const auto saturated = [&](Interval v) {
      return Interval{std::clamp(v.low, min, max), std::clamp(v.high, min, max)};
    };
    result = saturated(result);
    const Interval nearest = NearestIntegers(result);
    const Interval allowed = saturated({nearest.low - 1, nearest.high + 1});
    const bool weak = 2 * result.radius() > std::max(kWeakSteps, kWeakWidth / h.scale);
    ++tally_.elements;
    tally_.weak += weak;
    common_ = {std::max(common_.low, allowed.low), std::min(common_.high, allowed.high)};
    const double used = std::fabs(code - result.middle()) / (result.radius() + 1.5);
    const bool right = Compare(FailureKind::kValue, position, "", code, allowed);
    tally_.Picture(position.step, position.element,
                   right ? used : WrongRatio(allowed.DistanceTo(code)));
    if (weak || result.low == min || result.high == max) return;
    tally_.bound_used = std::max(tally_.bound_used, used);
    if (exact.radius() < 0.01) tally_.errors.AddCode(code, exact.middle());
  }

  bool Compare(FailureKind kind, Position position, std::string_view name, double code,
               Interval allowed) {
    if (allowed.Holds(code)) return true;
    tally_.Wrong(kind, position, allowed.DistanceTo(code), Deviation::kOther, [&] {
      return fmt::format("{}: got {}, allowed {}", PlaceText(position, name), code,
                         AllowedText(allowed));
    });
    return false;
  }

  // h has to be the last output. What is read of c narrows it for the next call.
  void JudgeStates(int call, const lockstep_op& op, const CallResult& result) {
    const auto compare = [&](size_t state, int width, auto allowed) {
      if (state >= result.states.size() || !result.states[state]) return false;
      for (int64_t index = 0; index < result.states[state]->size(); ++index) {
        if (undefined_.Has(call, StatePosition(index, width))) continue;
        Compare(FailureKind::kState, StatePosition(index, width), state == 0 ? "h" : "c",
                result.states[state]->Get(index), allowed(index));
      }
      return true;
    };
    const double scale = op.lstm.c.scale;
    compare(0, op.sequence.outputs, [&](int64_t index) { return Interval::Exactly(h_[index]); });
    const auto cell = [&](int64_t index) {
      return NearestIntegers({c_[index].low / scale, c_[index].high / scale});
    };
    if (compare(1, op.sequence.cells, cell)) SetCells(*result.states[1], scale);
  }

  const Case& test_;
  const UndefinedSteps& undefined_;
  const Profile& profile_;
  Instance instance_;
  const std::vector<int> states_;
  std::vector<int32_t> h_;
  Intervals c_, exact_c_;
  Interval common_ = {-INFINITY, INFINITY};  // the codes that every output may have
  Tally tally_;
};

}  // namespace

Verdict CompareToOneStep(const Case& test, const UndefinedSteps& undefined, const Outcome& outcome,
                         const Profile& profile) {
  return OneStepJudge(test, undefined, profile).Run(outcome);
}

}  // namespace lockstep
