#include "conformance/judge/case_bounds.h"

#include <algorithm>

#include "models/ops/view.h"

namespace lockstep {

CaseBounds::CaseBounds(const Model& model, const Profile& profile)
    : profile_(profile), state_tensors_(model.StateTensors()), instance_(model) {
  states.resize(state_tensors_.size());
}

// A state is known exactly when the call sets it, and otherwise carries on.
const lockstep_op& CaseBounds::Apply(const Call& call) {
  instance_.Apply(call);
  for (size_t state = 0; state < states.size(); ++state) {
    const int tensor = state_tensors_[state];
    if (!started_ || call.reset || std::ranges::count(call.writes, tensor, &Write::tensor) > 0) {
      states[state] = ExactIntervals(instance_.value(tensor).As<float>());
    }
  }
  started_ = true;
  return op_ = instance_.View();
}

bool CaseBounds::Walk(const Visit& visit) {
  const lockstep_sequence& sequence = op_.sequence;
  StepBounds step_bounds(op_, profile_);
  const auto row_of = [&](size_t state, int row) -> std::span<Interval> {
    if (state >= states.size()) return {};
    const size_t width = states[state].size() / sequence.batch;
    return std::span(states[state]).subspan(row * width, width);
  };
  for (int step = 0; step < sequence.steps; ++step) {
    for (int row = 0; row < sequence.batch; ++row) {
      const int64_t index = RowIndex(sequence, row, step);
      const std::span<Interval> h = row_of(0, row), c = row_of(1, row);
      const Intervals y =
          step_bounds.Step(Row<float>(sequence.x, index, sequence.inputs), {h.begin(), h.end()}, c);
      if (step_bounds.overflowed()) return false;
      met_tie_ |= step_bounds.met_tie();
      for (int j = 0; j < sequence.outputs; ++j)
        h[j] = visit({step, row, j}, index * sequence.outputs + j, y[j]);
    }
  }
  return true;
}

}  // namespace lockstep
