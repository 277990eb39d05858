// What the recurrent operators share. Their first input is x.
#pragma once

#include "models/ops/checker.h"
#include "models/ops/decode.h"
#include "models/ops/operator.h"

namespace lockstep {

// The two kinds of cell.
Operands RnnOperands(const OperatorRow& row);
Operands LstmOperands(const OperatorRow& row);
void ValidateRnn(Checker& check);
void ValidateLstm(Checker& check);
void DecodeRnn(const Decoder& from, const CellInputs& cell, lockstep_op& op);
void DecodeLstm(const Decoder& from, const CellInputs& cell, lockstep_op& op);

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

}  // namespace lockstep
