#include <fmt/core.h>

#include "conformance/judge/compare.h"

namespace lockstep {
namespace {

void CompareSteps(int call, const Model& model, const CallResult& actual,
                  const CallResult& expected, const UndefinedSteps& undefined, Tally& tally) {
  const bool time_major = model.options.time_major;
  const Array& y = expected.outputs[0];  // no bidirectional operator is judged exactly
  const int steps = Info(model.op).single_step ? 1 : y.shape[time_major ? 0 : 1];
  const int batch = y.shape[time_major ? 1 : 0], width = y.shape.back();
  const auto compare = [&](FailureKind kind, const Array& got, const Array& wanted, int64_t index,
                           Position at, std::string_view name) {
    if (undefined.Has(call, at)) {
      tally.weak += name.empty();
      return;
    }
    const double distance = Distance(got, wanted, index);
    if (distance == 0) return;
    if (name.empty()) tally.Picture(at.step, at.element, WrongRatio(distance));
    tally.Wrong(kind, at, distance, DeviationOf(got.type, 0, 0, distance), [&] {
      return fmt::format("{}: got {}, allowed exactly {}", PlaceText(at, name),
                         got.ElementText(index), wanted.ElementText(index));
    });
  };
  tally.BeginCall(call, steps, width);
  tally.spread = false;
  for (int step = 0; step < steps; ++step) {
    for (int row = 0; row < batch; ++row) {
      const int64_t start = int64_t{time_major ? step * batch + row : row * steps + step} * width;
      for (int j = 0; j < width; ++j)
        compare(FailureKind::kValue, actual.outputs[0], y, start + j, {step, row, j}, "");
    }
  }
  const std::vector<std::string> names = StateNames(model.op);
  for (size_t state = 0; state < actual.states.size(); ++state) {
    tally.spread = tally.failed();
    if (!actual.states[state]) continue;
    const Array& wanted = *expected.states[state];
    for (int64_t index = 0, count = wanted.size(); index < count; ++index) {
      compare(FailureKind::kState, *actual.states[state], wanted, index,
              StatePosition(index, count / batch), names[state]);
    }
  }
}

}  // namespace

Verdict CompareExactly(const Case& test, const Expectation& expected, const Outcome& outcome) {
  Tally tally;
  for (int call = 0; call < std::ssize(expected.calls); ++call) {
    const CallResult& actual = outcome.calls[call];
    const CallResult& wanted = expected.calls[call];
    if (actual == wanted && !expected.situations.HasAnywhere(kOverflow)) {
      tally.BeginCall(call, 0, 0);
    } else {
      CompareSteps(call, test.model, actual, wanted, expected.undefined_steps, tally);
    }
    for (const Array& output : wanted.outputs) tally.elements += output.size();
  }
  tally.constant_passes = IsConstant(expected.calls);
  return std::move(tally).Finish(test.constant_on_purpose);
}

}  // namespace lockstep
