#include "conformance/judge/step_bounds.h"

#include "models/ops/view.h"

namespace lockstep {

StepBounds::StepBounds(const lockstep_op& op, const Profile& profile, Basis basis)
    : op_(op), math_(profile, basis) {
  if (!IsLstm(op.mode)) {
    Load(0, op.rnn);
    return;
  }
  for (int gate = op.lstm.cifg; gate < 4; ++gate) Load(gate, op.lstm.gates[gate]);
  if (op.lstm.projection.present) projection_.emplace(op.mode, math_, op.lstm.projection);
}

// A hybrid peephole is turned into float32 first.
Interval StepBounds::Element(const lockstep_tensor& vector, int j) {
  return math_.Parameter(vector.type == LOCKSTEP_FLOAT32
                             ? Values<float>(vector)[j]
                             : vector.scale * static_cast<float>(Values<int8_t>(vector)[j]));
}

[[gnu::noinline]] RowBounds StepBounds::Bounds(Intervals row) {
  for (const Interval& v : row) math_.InRange(v);  // quantizing would hide a NaN
  RowBounds bounds(op_.mode, math_, std::move(row));
  met_tie_ |= IsHybrid(op_.mode) && !bounds.radii.empty() && std::ranges::max(bounds.radii) > 0;
  return bounds;
}

void StepBounds::Load(int index, const lockstep_gate& tensors) {
  Gate& gate = gates_[index];
  gate.tensors = &tensors;
  gate.w.emplace(op_.mode, math_, tensors.w, op_.channels.scales);
  if (op_.direction.aux.present) gate.aux_w.emplace(op_.mode, math_, op_.direction.aux_w[index]);
  if (tensors.r.rank == 2) gate.r.emplace(op_.mode, math_, tensors.r);
}

[[gnu::flatten, gnu::noinline]] Intervals StepBounds::Argument(const Gate& gate,
                                                               const Operands& operands) {
  const lockstep_gate& tensors = *gate.tensors;
  const int cells = op_.sequence.cells;
  std::vector<Sum> sums(cells);
  gate.w->AddProducts(math_, operands.x_row, sums);
  if (gate.aux_w) gate.aux_w->AddProducts(math_, *operands.aux_row, sums);
  if (gate.r) gate.r->AddProducts(math_, operands.h_row, sums);
  for (int j = 0; j < cells; ++j) {
    if (IsDiagonal(tensors))
      math_.AddPart(Element(tensors.r, j) * math_.Stored(operands.h[j]), sums[j]);
    if (tensors.peephole.present)
      math_.AddPart(Element(tensors.peephole, j) * operands.c[j], sums[j]);
    if (tensors.bias.present && !tensors.norm.present)
      math_.AddPart(Element(tensors.bias, j), sums[j]);
  }
  gate.w->CountAbsorbed(math_, operands.x_row, sums);
  if (gate.aux_w) gate.aux_w->CountAbsorbed(math_, *operands.aux_row, sums);
  if (gate.r) gate.r->CountAbsorbed(math_, operands.h_row, sums);
  Intervals v(cells);
  for (int j = 0; j < cells; ++j) v[j] = math_.Total(sums[j]);
  if (tensors.norm.present) math_.Normalize(v);
  for (int j = 0; j < cells; ++j) {
    if (tensors.norm.present)
      v[j] = math_.Add(math_.Multiply(v[j], Element(tensors.norm, j)), Element(tensors.bias, j));
    largest_argument_ = std::max(largest_argument_, std::fabs(v[j].middle()));
  }
  return v;
}

Intervals StepBounds::Project(const Intervals& m) {
  const lockstep_lstm& lstm = op_.lstm;
  std::vector<Sum> sums(op_.sequence.outputs);
  const RowBounds row = Bounds(m);
  projection_->AddProducts(math_, row, sums);
  for (int j = 0; j < op_.sequence.outputs && lstm.projection_bias.present; ++j)
    math_.AddPart(Element(lstm.projection_bias, j), sums[j]);
  projection_->CountAbsorbed(math_, row, sums);
  Intervals h(sums.size());
  for (int j = 0; j < op_.sequence.outputs; ++j)
    h[j] = math_.Clip(math_.Total(sums[j]), lstm.proj_clip);
  return h;
}

[[gnu::flatten]] Intervals StepBounds::Step(int row, const Intervals& h, std::span<Interval> c) {
  const auto row_of = [&](const lockstep_tensor& x) {
    return Bounds(ExactIntervals(Row<float>(x, row, x.shape[2])));
  };
  math_.BeginStep();
  largest_argument_ = 0;
  const lockstep_tensor& aux = op_.direction.aux;
  const Operands operands = {h, row_of(op_.sequence.x), Bounds(h),
                             aux.present ? std::optional(row_of(aux)) : std::nullopt, c};
  // XNNPACK multiplies a hybrid sum by the row's step first, and then by the weights' scale.
  if (IsDense(op_.mode))
    math_.InRange(operands.x_row.step * Interval::Exactly(128.0 * 255 * op_.sequence.inputs));
  if (!IsLstm(op_.mode)) {
    Intervals next = Argument(gates_[0], operands);
    for (Interval& v : next) v = math_.Activate(op_.activation, v);
    return next;
  }

  for (Interval& v : c) v = math_.Stored(math_.InRange(v));
  const bool cifg = op_.lstm.cifg;
  const Intervals pre_i = cifg ? Intervals() : Argument(gates_[LOCKSTEP_INPUT_GATE], operands);
  const Intervals pre_f = Argument(gates_[LOCKSTEP_FORGET_GATE], operands);
  const Intervals pre_g = Argument(gates_[LOCKSTEP_CELL_GATE], operands);
  for (size_t j = 0; j < c.size(); ++j) {
    const Interval f = math_.Sigmoid(pre_f[j]);
    const Interval i = cifg ? math_.Add(Interval::Exactly(1), {-f.high, -f.low, f.noise})
                            : math_.Sigmoid(pre_i[j]);
    const Interval g = math_.Activate(op_.activation, pre_g[j]);
    c[j] = math_.Clip(math_.Add(math_.Multiply(f, c[j]), math_.Multiply(i, g)), op_.lstm.cell_clip);
  }
  Intervals m = Argument(gates_[LOCKSTEP_OUTPUT_GATE], operands);
  for (size_t j = 0; j < c.size(); ++j) {
    m[j] = math_.Multiply(math_.Sigmoid(m[j]), math_.Activate(op_.activation, c[j]));
  }
  return projection_ ? Project(m) : m;
}

}  // namespace lockstep
