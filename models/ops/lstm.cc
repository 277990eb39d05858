// UNIDIRECTIONAL_SEQUENCE_LSTM
#include "models/ops/lstm.h"

#include <algorithm>

#include "models/ops/checker.h"
#include "models/ops/sequence.h"

namespace lockstep {
namespace {

using lstm_input::kBias;
using lstm_input::kNorm;
using lstm_input::kPeephole;
using lstm_input::kR;
using lstm_input::kW;

constexpr Cell kCell = {.w = kW[LOCKSTEP_OUTPUT_GATE],
                        .r = kR[LOCKSTEP_OUTPUT_GATE],
                        .h = lstm_input::kH,
                        .projects = true};
constexpr int kLowestCellExponent = -15, kHighestCellExponent = -9;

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
                    ? ": LiteRT accepts other cell scales and computes garbage for them"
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
  const Operand hidden = intermediate(lstm_input::kHiddenIntermediate), y = check.Output();
  check.IsQuantizedAs(hidden, LOCKSTEP_INT8);
  // Without a projection, the hidden codes are the output's codes.
  if (!model.Input(lstm_input::kProjection) && hidden->zero_point() != y->zero_point()) {
    check.warnings.push_back(fmt::format(
        "the hidden intermediate's zero point ({}) is not the output's ({}). LiteRT quantizes the "
        "output with the former, which shifts every value; tflite-micro does not",
        hidden->zero_point(), y->zero_point()));
  }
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

void ValidateLstm(Checker& check) {
  const Model& model = check.model();
  CheckLstmOperandSet(check);
  if (!check.clean()) return;
  const std::optional<Layer> layer = ReadLayer(check, kCell);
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

void DecodeLstm(const Decoder& from, lockstep_op& op) {
  const Model& model = from.model;
  const auto intermediate = [&](int position) -> const Tensor& {
    return model.tensors[model.intermediates[position]];
  };
  const bool int8 = op.mode == LOCKSTEP_LSTM_INT8, norm = model.Input(kNorm[LOCKSTEP_FORGET_GATE]);
  op.sequence = DecodeSequence(from, kCell);
  op.lstm = {.cifg = !model.Input(kW[LOCKSTEP_INPUT_GATE]),
             .projection = from.Input(lstm_input::kProjection),
             .projection_bias = from.Input(lstm_input::kProjectionBias),
             .c = from.Input(lstm_input::kC),
             .cell_clip = model.options.cell_clip,
             .proj_clip = model.options.proj_clip};
  for (int gate = op.lstm.cifg; gate < 4; ++gate) {
    op.lstm.gates[gate] = {.w = from.Input(kW[gate]),
                           .r = from.Input(kR[gate]),
                           .bias = from.Input(kBias[gate]),
                           .peephole = from.Input(kPeephole[gate]),
                           .norm = from.Input(norm ? kNorm[gate] : kAbsent),
                           .unit = norm && int8 ? intermediate(gate).scale() : 0x1p-12f};
  }
  if (!IsQuantized(op.mode)) return;
  const Tensor& hidden =
      int8 ? intermediate(lstm_input::kHiddenIntermediate) : *model.Input(lstm_input::kH);
  op.lstm.hidden_scale = hidden.scale();
  op.lstm.hidden_zero_point = static_cast<int32_t>(hidden.zero_point());
}

std::string LstmAxes(const Model& model, int position) {
  const char o = model.Input(lstm_input::kProjection) ? 'o' : 'c';
  if (position == lstm_input::kX) return SequenceAxes(model);
  if (position == lstm_input::kH) return {'b', o};
  if (position == lstm_input::kC) return "bc";
  if (position == lstm_input::kProjection) return "oc";
  if (position == lstm_input::kProjectionBias) return "o";
  if (model.Input(position)->shape.size() == 1) return "c";
  return {'c', position < kR[0] ? 'i' : o};
}

// clang-format off
constexpr InputInfo kInputs[] = {
    {"x", InputRole::kValue},
    {"W_i"}, {"W_f"}, {"W_c"}, {"W_o"},
    {"R_i"}, {"R_f"}, {"R_c"}, {"R_o"},
    {"P_i"}, {"P_f"}, {"P_o"},
    {"b_i"}, {"b_f"}, {"b_c"}, {"b_o"},
    {"W_p"}, {"b_p"},
    {"h", InputRole::kState}, {"c", InputRole::kState},
    {"L_i"}, {"L_f"}, {"L_c"}, {"L_o"}};
// clang-format on

}  // namespace

const OperatorInfo kLstmOperator = {
    .op = Op::kLstm,
    .name = "lstm",
    .short_name = "LSTM",
    .schema_name = "UNIDIRECTIONAL_SEQUENCE_LSTM",
    .schema_code = 44,
    .inputs = kInputs,
    .old_input_count = lstm_input::kShortCount,
    .outputs = kSequenceOutputs,
    .usual_activation = LOCKSTEP_TANH,
    .mode = [](const Model& model) { return SequenceMode(model, kCell); },
    .infer = [](const Model& model,
                ShapeGetter shape_of) { return InferSequence(model, shape_of, kCell); },
    .settle = [](Model& model,
                 std::span<const Inferred> y) { SettleSequence(model, y[0].shape, kCell); },
    .validate = ValidateLstm,
    .decode = DecodeLstm,
    .axes = LstmAxes,
    .may_resize = IsTimeAxis};

}  // namespace lockstep
