// What the rows of the recurrent operators share. Their first input is the sequence x.
#pragma once

#include "models/ops/checker.h"
#include "models/ops/decode.h"

namespace lockstep {

// Where a cell has the inputs that its sizes are read from.
struct Cell {
  int w, r, h;
  bool projects = false;  // R may be diagonal, and may give h another width than the cells'
  std::optional<Type> output_type;  // if not that of x
};

inline constexpr std::string_view kSequenceOutputs[] = {"y"};

std::optional<Mode> SequenceMode(const Model& model, const Cell& cell);
std::vector<Inferred> InferSequence(const Model& model, ShapeGetter shape_of, const Cell& cell);
void SettleSequence(Model& model, const Shape& y, const Cell& cell);
lockstep_sequence DecodeSequence(const Decoder& from, const Cell& cell);
inline const char* SequenceAxes(const Model& model) {
  return model.options.time_major ? "tbi" : "bti";
}

// The batch is dictated by the state.
inline bool IsTimeAxis(const Model& model, int position, int axis, std::span<const Inferred>) {
  return position == 0 && SequenceAxes(model)[axis] == 't';
}

// The mode and the sizes that all other operands must agree with.
struct Layer {
  ModeInfo info;
  int32_t batch, steps, inputs, cells, outputs;
};
std::optional<Layer> ReadLayer(Checker& check, const Cell& cell);

void CheckWeights(Checker& check, const Operand& operand, Type type,
                  std::initializer_list<int32_t> shape);
void CheckBias(Checker& check, const Operand& bias, Mode mode, int32_t size);

}  // namespace lockstep
