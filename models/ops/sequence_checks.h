// What the validations of the recurrent operators share.
#pragma once

#include "models/ops/checker.h"
#include "models/ops/operator.h"

namespace lockstep {

// The mode, and the sizes that all operands of one cell must agree with.
struct Layer {
  ModeInfo info;
  int32_t batch, inputs, cells, outputs;
};

// x and the W and R of the cell's sure gate must be present. Also checks the auxiliary weights.
std::optional<Layer> ReadLayer(Checker& check, const CellInputs& cell);

void CheckWeights(Checker& check, const Operand& operand, Type type,
                  std::initializer_list<int32_t> shape);
void CheckBias(Checker& check, const Operand& bias, Mode mode, int32_t size);

}  // namespace lockstep
