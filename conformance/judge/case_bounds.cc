#include "conformance/judge/case_bounds.h"

#include <algorithm>
#include <utility>

#include "models/ops/operator.h"
#include "models/ops/view.h"
#include "reference/kernels.h"

namespace lockstep {

namespace {

// One step of an RNN that has no R and no state, with a batch entry for each row of x.
lockstep_op AsLayer(lockstep_op op, const reference::Arithmetic& arithmetic) {
  const lockstep_dense& dense = op.dense;
  op.mode = reference::DenseModeUnder(arithmetic, op.mode);
  op.rnn = {.w = dense.w, .bias = dense.bias};
  op.sequence = {dense.rows, 1, dense.inputs, dense.outputs, dense.outputs, 0, dense.x, dense.y};
  op.sequence.x.shape[2] = dense.inputs;
  op.sequence.y.shape[2] = dense.outputs;
  return op;
}

Profile InEffectFor(const Model& model, Profile profile) {
  if (profile.arithmetic.MethodOf(*ModeOf(model)) == reference::Method::kNarrowSums)
    profile.sum_format = profile.arithmetic.value_format;
  return profile;
}

}  // namespace

CaseBounds::CaseBounds(const Model& model, const Profile& profile, Basis basis)
    : profile_(InEffectFor(model, profile)),
      basis_(basis),
      state_tensors_(model.StateTensors()),
      instance_(model) {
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
  op_ = &instance_.View();
  if (IsDense(op_->mode)) op_ = &(dense_ = AsLayer(*op_, profile_.arithmetic));
  return *op_;
}

bool CaseBounds::Walk(const Visit& visit) {
  const size_t states_per_part = states.size() / PartsOf(*op_).size();
  int column = 0;
  bool bounded = true;
  for (const lockstep_op& part : PartsOf(*op_)) {
    const bool backward = part.direction.backward;
    const Element first = {.direction = op_->part_count < 2 ? ""
                                        : backward          ? "backward"
                                                            : "forward",
                           .output = backward && part.direction.y_offset == 0,
                           .column = std::exchange(column, column + part.sequence.outputs)};
    bounded &= WalkPart(
        part, std::span(states).subspan(backward * states_per_part, states_per_part), first, visit);
    if (!bounded && profile_.as_in_edition_3) break;
  }
  return bounded;
}

bool CaseBounds::WalkPart(const lockstep_op& part, std::span<Intervals> own_states, Element first,
                          const Visit& visit) {
  const lockstep_sequence& sequence = part.sequence;
  StepBounds step_bounds(part, profile_, basis_);
  const auto row_of = [&](size_t state, int row) -> std::span<Interval> {
    if (state >= own_states.size()) return {};
    const size_t width = own_states[state].size() / sequence.batch;
    return std::span(own_states[state]).subspan(row * width, width);
  };
  bool bounded = true;
  for (int done = 0; done < sequence.steps; ++done) {
    const int step = part.direction.backward ? sequence.steps - 1 - done : done;
    for (int row = 0; row < sequence.batch; ++row) {
      const int y_row = RowIndex(sequence, row, step);
      const std::span<Interval> h = row_of(0, row), c = row_of(1, row);
      Intervals y = step_bounds.Step(y_row, {h.begin(), h.end()}, c);
      if (step_bounds.overflowed()) {
        if (profile_.as_in_edition_3) return false;
        bounded = false;
        std::ranges::fill(y, Interval::Unbounded());
        std::ranges::fill(c, Interval::Unbounded());
      }
      met_tie_ |= step_bounds.met_tie();
      longest_sum_ = std::max(longest_sum_, step_bounds.longest_sum());
      for (int j = 0; j < sequence.outputs; ++j) {
        const int element = part.direction.y_offset + j;
        const Interval next = visit({first.direction,
                                     {step, row, element, part.direction.backward != 0},
                                     first.output,
                                     int64_t{y_row} * sequence.y.shape[2] + element,
                                     first.column + j,
                                     step_bounds.largest_argument()},
                                    y[j]);
        if (!h.empty()) h[j] = next;
      }
    }
  }
  return bounded;
}

}  // namespace lockstep
