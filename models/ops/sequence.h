// What the rows of the recurrent operators share. Their first input is x.
#pragma once

#include "models/ops/checker.h"
#include "models/ops/decode.h"
#include "models/ops/operator.h"

namespace lockstep {

std::optional<Mode> SequenceMode(const Model& model);
std::vector<Inferred> InferSequence(const Model& model, ShapeGetter shape_of);
void SettleSequence(Model& model, std::span<const Inferred> declared);
std::string SequenceAxes(const Model& model, int position);
bool IsTimeAxis(const Model& model, int position, int axis, std::span<const Inferred> declared);

inline constexpr std::string_view kSequenceOutputs[] = {"y", "y_bw"};

// Completes a row.
constexpr OperatorInfo Recurrent(OperatorInfo info) {
  info.outputs = std::span(kSequenceOutputs).first(info.cells.size());
  info.usual_activation = LOCKSTEP_TANH;
  info.mode = SequenceMode;
  info.infer = InferSequence;
  info.settle = SettleSequence;
  info.axes = SequenceAxes;
  info.may_resize = IsTimeAxis;
  return info;
}

constexpr bool MayBeDiagonal(Op op) { return op == Op::kLstm; }

constexpr Type BiasType(Mode mode) {
  if (!IsQuantized(mode)) return LOCKSTEP_FLOAT32;
  return mode == LOCKSTEP_LSTM_16X8 ? LOCKSTEP_INT64 : LOCKSTEP_INT32;
}

// Whether the cells read the auxiliary input through weights of their own. If there is one and they
// do not, the backward cell reads it in place of x.
inline bool HasAuxWeights(const Model& model) {
  const CellInputs& cell = Info(model.op).cells[0];
  return model.Input(cell.aux_w[cell.sure_gate]) != nullptr;
}

// Fills in `sequence` and `direction`, and returns the part's cell.
const CellInputs& DecodeSequence(const Decoder& from, lockstep_op& op);

}  // namespace lockstep
