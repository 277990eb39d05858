// RNN and LSTM.
#include <algorithm>

#include "models/ops/checker.h"
#include "models/ops/size_limits.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

using lstm_input::kBias;
using lstm_input::kNorm;
using lstm_input::kPeephole;
using lstm_input::kR;
using lstm_input::kW;

constexpr int kLowestCellExponent = -15, kHighestCellExponent = -9;

struct Layer {
  ModeInfo info;
  int32_t batch, steps, inputs, cells, outputs;
};

// The mode and the sizes that all other operands must agree with.
std::optional<Layer> ReadLayer(Checker& check, const Operand& w, const Operand& r) {
  const Model& model = check.model();
  const Operand x = check.Input(0);
  const std::optional<Mode> mode = ModeOf(model);
  if (!mode) {
    check.Problem("{} has no variant for {} input with {} weights", OpSchemaName(model.op),
                  TypeName(x->type), TypeName(w->type));
  }
  check.HasRank(x, 3);
  check.HasRank(w, 2);
  if (model.op == Op::kRnn || r->shape.size() != 1) check.HasRank(r, 2);
  if (!check.clean()) return std::nullopt;
  const bool time_major = model.options.time_major;
  const Layer layer = {.info = Info(*mode),
                       .batch = x->shape[time_major ? 1 : 0],
                       .steps = x->shape[time_major ? 0 : 1],
                       .inputs = x->shape[2],
                       .cells = w->shape[0],
                       .outputs = model.op == Op::kRnn ? w->shape[0] : r->shape.back()};
  for (const int32_t width : {layer.inputs, layer.cells, layer.outputs}) {
    if (width >= 1 && width <= kMaxRowWidth) continue;
    check.Problem("it has {} inputs, {} cells and {} outputs; the limit for each is 1 to {}",
                  layer.inputs, layer.cells, layer.outputs, kMaxRowWidth);
    return std::nullopt;
  }
  // Unlike ADD's, this output keeps its stored type, and is written as if it had the right one.
  check.HasType(check.Output(), layer.info.values);
  return layer;
}

// The zero point of weights is ignored.
void CheckWeights(Checker& check, const Operand& operand, Type type,
                  std::initializer_list<int32_t> shape) {
  check.HasShape(operand, shape);
  if (check.HasType(operand, type) && !IsFloat(type)) check.HasScale(operand);
}

// No kernel reads the quantization of a bias.
void CheckBias(Checker& check, const Operand& bias, Mode mode, int32_t size) {
  check.HasShape(bias, {size});
  check.HasType(bias, mode == LOCKSTEP_LSTM_INT8   ? LOCKSTEP_INT32
                      : mode == LOCKSTEP_LSTM_16X8 ? LOCKSTEP_INT64
                                                   : LOCKSTEP_FLOAT32);
}

void CheckLstmOperandSet(Checker& check) {
  const auto has = [&](int position) { return check.model().Input(position) != nullptr; };
  const bool cifg = !has(kW[LOCKSTEP_INPUT_GATE]);
  const bool norm = has(kNorm[LOCKSTEP_FORGET_GATE]);
  const bool peephole = std::any_of(std::begin(kPeephole), std::end(kPeephole), has);
  for (const int position : {lstm_input::kX, lstm_input::kH, lstm_input::kC}) {
    check.Present(check.Input(position));
  }
  for (int gate = cifg; gate < 4; ++gate) {
    for (const int position : {kW[gate], kR[gate], kBias[gate]}) {
      check.Present(check.Input(position));
    }
    if (peephole && gate != LOCKSTEP_CELL_GATE && !has(kPeephole[gate])) {
      check.Problem("the peephole set lacks {}", check.Input(kPeephole[gate]).name);
    }
    if (norm && !has(kNorm[gate])) {
      check.Problem("the layer norm set lacks {}", check.Input(kNorm[gate]).name);
    }
  }
  for (const int position : {kR[0], kBias[0], norm ? kNorm[0] : kAbsent}) {
    if (cifg && has(position)) {
      check.Problem("{} is present, but W_i is not (CIFG)", check.Input(position).name);
    }
  }
  if (has(lstm_input::kProjectionBias) && !has(lstm_input::kProjection)) {
    check.Problem("b_p is present, but W_p is not");
  }
}

void CheckGate(Checker& check, const Layer& layer, int gate) {
  const bool integer = IsQuantized(layer.info.mode);
  CheckWeights(check, check.Input(kW[gate]), layer.info.weights, {layer.cells, layer.inputs});
  const Operand r = check.Input(kR[gate]);
  if (!r || r->shape.size() != 1) {
    CheckWeights(check, r, layer.info.weights, {layer.cells, layer.outputs});
  } else if (integer) {
    check.Problem("{} is diagonal, which an integer LSTM does not allow", r.name);
  } else if (layer.outputs != layer.cells) {
    check.Problem("{} is diagonal, which needs as many outputs as cells", r.name);
  } else {
    CheckWeights(check, r, LOCKSTEP_FLOAT32, {layer.cells});
  }
  CheckWeights(check, check.Input(kPeephole[gate]), integer ? LOCKSTEP_INT16 : layer.info.weights,
               {layer.cells});
  CheckBias(check, check.Input(kBias[gate]), layer.info.mode, layer.cells);
  if (check.Input(kNorm[LOCKSTEP_FORGET_GATE])) {
    CheckWeights(check, check.Input(kNorm[gate]), integer ? LOCKSTEP_INT16 : LOCKSTEP_FLOAT32,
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

void CheckCellScale(Checker& check, Mode mode) {
  const Operand c = check.Input(lstm_input::kC);
  if (!check.HasScale(c)) return;
  const std::optional<int> exponent = PowerOfTwoExponent(c->scale());
  if (exponent && *exponent >= kLowestCellExponent && *exponent <= kHighestCellExponent) return;
  check.Problem("the cell scale is {}, but must be a power of two from 2^{} to 2^{}{}",
                exponent ? fmt::format("2^{}", *exponent) : fmt::format("{}", c->scale()),
                kLowestCellExponent, kHighestCellExponent,
                mode == LOCKSTEP_LSTM_INT8
                    ? ": LiteRT accepts other cell scales and computes garbage for them (L4)"
                    : "");
}

void CheckIntermediates(Checker& check) {
  const Model& model = check.model();
  if (model.intermediates.size() != lstm_input::kIntermediateCount) {
    check.Problem("it has {} intermediates, but an int8 LSTM must have 5",
                  model.intermediates.size());
    return;
  }
  const auto intermediate = [&](int position) {
    return Operand{&model.tensors[model.intermediates[position]],
                   fmt::format("intermediate {}", position)};
  };
  if (check.Input(kNorm[LOCKSTEP_FORGET_GATE])) {
    for (int gate = 0; gate < 4; ++gate) check.HasScale(intermediate(gate));
  }
  check.IsQuantizedAs(intermediate(lstm_input::kHiddenIntermediate), LOCKSTEP_INT8);
}

// Only tflite-micro defines this mode.
void Check16x8(Checker& check, const Layer& layer) {
  const Model& model = check.model();
  const std::pair<bool, const char*> unavailable[] = {
      {model.inputs.size() != lstm_input::kCount, "20 inputs"},
      {model.options.activation != LOCKSTEP_TANH, "an activation other than TANH"},
      {!model.Input(kW[LOCKSTEP_INPUT_GATE]), "CIFG"},
      {model.Input(kPeephole[LOCKSTEP_FORGET_GATE]), "peepholes"},
      {model.Input(lstm_input::kProjection), "projection"},
      {model.Input(kNorm[0]) || model.Input(kNorm[1]) || model.Input(kNorm[2]) ||
           model.Input(kNorm[3]),
       "layer norm weights"},
  };
  for (const auto& [used, option] : unavailable) {
    if (used) check.Problem("no runtime defines a 16x8 LSTM with {}", option);
  }
  if (check.clean()) check.HasShape(check.Input(lstm_input::kH), {layer.batch, layer.cells});
}

}  // namespace

void ValidateRnn(Checker& check) {
  for (int position = 0; position < rnn_input::kCount; ++position) {
    check.Present(check.Input(position));
  }
  if (!check.clean()) return;
  const Operand w = check.Input(rnn_input::kW);
  const Operand r = check.Input(rnn_input::kR);
  const Operand h = check.Input(rnn_input::kH);
  const std::optional<Layer> layer = ReadLayer(check, w, r);
  if (!layer) return;
  CheckWeights(check, w, layer->info.weights, {layer->cells, layer->inputs});
  CheckWeights(check, r, layer->info.weights, {layer->cells, layer->cells});
  CheckBias(check, check.Input(rnn_input::kBias), layer->info.mode, layer->cells);
  check.HasShape(h, {layer->batch, layer->cells});
  check.HasType(h, LOCKSTEP_FLOAT32);
}

void ValidateLstm(Checker& check) {
  const Model& model = check.model();
  CheckLstmOperandSet(check);
  if (!check.clean()) return;
  const std::optional<Layer> layer = ReadLayer(check, check.Input(kW[LOCKSTEP_OUTPUT_GATE]),
                                               check.Input(kR[LOCKSTEP_OUTPUT_GATE]));
  if (!layer) return;
  const Mode mode = layer->info.mode;
  for (const auto& [name, clip] : {std::pair{"cell_clip", model.options.cell_clip},
                                   std::pair{"proj_clip", model.options.proj_clip}}) {
    if (!(clip >= 0)) check.Problem("{} is {}, but must be 0 or more", name, clip);
  }
  for (int gate = 0; gate < 4; ++gate) CheckGate(check, *layer, gate);

  const Operand projection = check.Input(lstm_input::kProjection);
  CheckWeights(check, projection, layer->info.weights, {layer->outputs, layer->cells});
  CheckBias(check, check.Input(lstm_input::kProjectionBias), mode, layer->outputs);
  if (!projection && layer->outputs != layer->cells) {
    check.Problem("it has {} outputs for {} cells, which needs a projection", layer->outputs,
                  layer->cells);
  }

  const Operand h = check.Input(lstm_input::kH);
  const Operand c = check.Input(lstm_input::kC);
  if (h.tensor == c.tensor) check.Problem("h and c are one tensor");
  CheckLstmState(check, h, layer->info.values, layer->batch, layer->outputs);
  CheckLstmState(check, c, IsQuantized(mode) ? LOCKSTEP_INT16 : LOCKSTEP_FLOAT32, layer->batch,
                 layer->cells);
  if (!IsQuantized(mode)) return;

  for (const Operand& operand : {check.Input(lstm_input::kX), h, check.Output()}) {
    check.IsQuantizedAs(operand, layer->info.values);
  }
  CheckCellScale(check, mode);
  if (mode == LOCKSTEP_LSTM_INT8) {
    CheckIntermediates(check);
  } else {
    Check16x8(check, *layer);
  }
}

}  // namespace lockstep
