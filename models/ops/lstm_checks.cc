// The validation of the three LSTM operators.
#include <algorithm>

#include "models/ops/lstm.h"
#include "models/ops/sequence.h"
#include "models/ops/sequence_checks.h"

namespace lockstep {
namespace {

constexpr int kLowestCellExponent = -15, kHighestCellExponent = -9;
// tflite-micro's tanh shifts a finer cell state right, by 8 bits at this scale.
constexpr int kLowestCellExponentForMicro = -20;

void CheckLstmOperandSet(Checker& check, const CellInputs& cell) {
  const auto has = [&](int position) { return check.model().Input(position) != nullptr; };
  const bool cifg = !has(cell.w[LOCKSTEP_INPUT_GATE]);
  const bool norm = has(cell.norm[LOCKSTEP_FORGET_GATE]);
  const bool peephole = std::ranges::any_of(cell.peephole, has);
  for (const int position : {0, cell.h, cell.c}) {
    check.Present(check.Input(position));
  }
  for (int gate = cifg; gate < 4; ++gate) {
    for (const int position : {cell.w[gate], cell.r[gate], cell.bias[gate]}) {
      check.Present(check.Input(position));
    }
    if (peephole && gate != LOCKSTEP_CELL_GATE && !has(cell.peephole[gate])) {
      check.Problem("the peephole set lacks {}", check.Input(cell.peephole[gate]).name);
    }
    if (norm && !has(cell.norm[gate])) {
      check.Problem("the layer norm set lacks {}", check.Input(cell.norm[gate]).name);
    }
  }
  for (const int position : {cell.r[0], cell.bias[0], norm ? cell.norm[0] : kAbsent}) {
    if (cifg && has(position)) {
      check.Problem("{} is present, but {} is not (CIFG)", check.Input(position).name,
                    check.Input(cell.w[0]).name);
    }
  }
  if (check.model().op == Op::kLstmStep && !norm && std::ranges::any_of(cell.norm, has))
    check.Problem("the layer norm set lacks L_f, and LiteRT would use the rest unchecked");
  if (has(cell.projection_bias) && !has(cell.projection)) {
    check.Problem("{} is present, but {} is not", check.Input(cell.projection_bias).name,
                  check.Input(cell.projection).name);
  }
}

void CheckGate(Checker& check, const CellInputs& cell, const Layer& layer, int gate) {
  const bool integer = IsQuantized(layer.info.mode);
  CheckWeights(check, check.Input(cell.w[gate]), layer.info.weights, {layer.cells, layer.inputs});
  const Operand r = check.Input(cell.r[gate]);
  if (!r || r->shape.size() != 1 || !MayBeDiagonal(check.model().op)) {
    CheckWeights(check, r, layer.info.weights, {layer.cells, layer.outputs});
  } else if (integer) {
    check.Problem("{} is diagonal, which an integer LSTM does not allow", r.name);
  } else if (layer.outputs != layer.cells) {
    check.Problem("{} is diagonal, which needs as many outputs as cells", r.name);
  } else {
    CheckWeights(check, r, LOCKSTEP_FLOAT32, {layer.cells});
  }
  CheckWeights(check, check.Input(cell.peephole[gate]),
               integer ? LOCKSTEP_INT16 : layer.info.weights, {layer.cells});
  CheckBias(check, check.Input(cell.bias[gate]), layer.info.mode, layer.cells);
  if (check.Input(cell.norm[LOCKSTEP_FORGET_GATE])) {
    CheckWeights(check, check.Input(cell.norm[gate]), integer ? LOCKSTEP_INT16 : LOCKSTEP_FLOAT32,
                 {layer.cells});
  }
}

void CheckLstmState(Checker& check, const Operand& state, Type type, int32_t batch, int32_t width) {
  check.HasType(state, type);
  if (ElementCount(state->shape) != int64_t{batch} * width) {
    check.Problem("{} has the shape {}, but must have {} x {} elements", state.name,
                  ShapeText(state->shape), batch, width);
  }
}

// tflite-micro has only the plain sequence LSTM.
bool MicroDefines(const Checker& check, const CellInputs& cell) {
  const Model& model = check.model();
  return check.micro_too() && model.op == Op::kLstm && model.Input(cell.w[LOCKSTEP_INPUT_GATE]) &&
         !model.Input(cell.peephole[LOCKSTEP_FORGET_GATE]) && !model.Input(cell.projection) &&
         !model.Input(cell.norm[LOCKSTEP_FORGET_GATE]);
}

void WarnOfLiteRt(Checker& check, std::string_view what) {
  check.warnings.push_back(fmt::format(
      "LiteRT cannot run an int8 LSTM with {}. tflite-micro can, so it is checked only under a "
      "profile with micro_lstm, such as micro",
      what));
}

void CheckCellScale(Checker& check, const CellInputs& cell, Mode mode) {
  const Operand c = check.Input(cell.c);
  if (!check.HasScale(c)) return;
  const std::optional<int> exponent = PowerOfTwoExponent(c->scale());
  const bool int8 = PartMode(mode) == LOCKSTEP_LSTM_INT8;
  const int lowest = MicroDefines(check, cell) ? kLowestCellExponentForMicro : kLowestCellExponent;
  if (exponent && *exponent >= lowest && *exponent <= kHighestCellExponent) {
    if (int8 && *exponent < kLowestCellExponent)
      WarnOfLiteRt(check, fmt::format("a cell scale of 2^{}", *exponent));
    return;
  }
  check.Problem("the cell scale is {}, but must be a power of two from 2^{} to 2^{}{}",
                exponent ? fmt::format("2^{}", *exponent) : fmt::format("{}", c->scale()), lowest,
                kHighestCellExponent,
                int8 ? ": LiteRT accepts other cell scales and computes garbage for them" : "");
}

void CheckIntermediates(Checker& check, const CellInputs& cell) {
  const Model& model = check.model();
  if (model.intermediates.empty() && MicroDefines(check, cell))
    return WarnOfLiteRt(check, "no intermediates");
  if (model.intermediates.size() != kIntermediateCount) {
    check.Problem("it has {} intermediates, but an int8 LSTM must have 5",
                  model.intermediates.size());
    return;
  }
  const auto intermediate = [&](int position) {
    constexpr std::string_view kNames[] = {"intermediate 0", "intermediate 1", "intermediate 2",
                                           "intermediate 3", "intermediate 4"};
    return Operand{&model.tensors[model.intermediates[position]], kNames[position]};
  };
  if (check.Input(cell.norm[LOCKSTEP_FORGET_GATE])) {
    for (int gate = 0; gate < 4; ++gate) check.HasScale(intermediate(gate));
  }
  const Operand hidden = intermediate(kHiddenIntermediate), y = check.Output();
  check.IsQuantizedAs(hidden, LOCKSTEP_INT8);
  // Without a projection, the hidden codes are the output's codes.
  if (!model.Input(cell.projection) && hidden->zero_point() != y->zero_point()) {
    check.warnings.push_back(fmt::format(
        "the hidden intermediate's zero point ({}) is not the output's ({}). LiteRT quantizes the "
        "output with the former, which shifts every value; tflite-micro does not",
        hidden->zero_point(), y->zero_point()));
  }
}

// Only tflite-micro defines this mode.
void Check16x8(Checker& check, const CellInputs& cell, const Layer& layer) {
  const Model& model = check.model();
  const std::pair<bool, const char*> unavailable[] = {
      {model.inputs.size() != Info(model.op).inputs.size(), "20 inputs"},
      {model.options.activation != LOCKSTEP_TANH, "an activation other than TANH"},
      {!model.Input(cell.w[LOCKSTEP_INPUT_GATE]), "CIFG"},
      {model.Input(cell.peephole[LOCKSTEP_FORGET_GATE]), "peepholes"},
      {model.Input(cell.projection), "projection"},
      {model.Input(cell.norm[0]) || model.Input(cell.norm[1]) || model.Input(cell.norm[2]) ||
           model.Input(cell.norm[3]),
       "layer norm weights"},
  };
  for (const auto& [used, option] : unavailable) {
    if (used) check.Problem("no runtime defines a 16x8 LSTM with {}", option);
  }
  if (check.clean()) check.HasShape(check.Input(cell.h), {layer.batch, layer.cells});
}

std::optional<Layer> ValidateCell(Checker& check, const CellInputs& cell) {
  const Model& model = check.model();
  CheckLstmOperandSet(check, cell);
  if (!check.clean()) return std::nullopt;
  const std::optional<Layer> layer = ReadLayer(check, cell);
  if (!layer) return std::nullopt;
  const Mode mode = layer->info.mode;
  for (const auto& [name, clip] : {std::pair{"cell_clip", model.options.cell_clip},
                                   std::pair{"proj_clip", model.options.proj_clip}}) {
    if (!(clip >= 0)) check.Problem("{} is {}, but must be 0 or more", name, clip);
  }
  for (int gate = 0; gate < 4; ++gate) CheckGate(check, cell, *layer, gate);

  const Operand projection = check.Input(cell.projection);
  CheckWeights(check, projection, layer->info.weights, {layer->outputs, layer->cells});
  CheckBias(check, check.Input(cell.projection_bias), mode, layer->outputs);
  if (!projection && layer->outputs != layer->cells) {
    check.Problem("it has {} outputs for {} cells, which needs a projection", layer->outputs,
                  layer->cells);
  }

  const Operand h = check.Input(cell.h);
  const Operand c = check.Input(cell.c);
  CheckLstmState(check, h, layer->info.values, layer->batch, layer->outputs);
  CheckLstmState(check, c, IsQuantized(mode) ? LOCKSTEP_INT16 : LOCKSTEP_FLOAT32, layer->batch,
                 layer->cells);
  if (!IsQuantized(mode)) return layer;

  for (const Operand& operand : {check.Input(0), h, check.Output()}) {
    check.IsQuantizedAs(operand, layer->info.values);
  }
  CheckCellScale(check, cell, mode);
  if (PartMode(mode) == LOCKSTEP_LSTM_INT8) {
    CheckIntermediates(check, cell);
  } else {
    Check16x8(check, cell, *layer);
  }
  return layer;
}

}  // namespace

void ValidateLstm(Checker& check) {
  const std::span<const CellInputs> cells = Info(check.model().op).cells;
  const std::optional<Layer> forward = ValidateCell(check, cells[0]);
  if (cells.size() == 1 || !check.clean()) return;
  const std::optional<Layer> backward = ValidateCell(check, cells[1]);
  if (!check.clean()) return;
  if (forward->cells != backward->cells || forward->outputs != backward->outputs) {
    check.Problem(
        "the directions have {} and {} cells, and {} and {} outputs: LiteRT refuses unequal ones",
        forward->cells, backward->cells, forward->outputs, backward->outputs);
  }
}

}  // namespace lockstep
