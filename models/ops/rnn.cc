// UNIDIRECTIONAL_SEQUENCE_RNN
#include "models/ops/rnn.h"

#include <array>

#include "models/ops/sequence.h"

namespace lockstep {
namespace {

constexpr Cell kCell = {
    .w = rnn_input::kW, .r = rnn_input::kR, .h = rnn_input::kH, .output_type = LOCKSTEP_FLOAT32};

void ValidateRnn(Checker& check) {
  for (int position = 0; position < rnn_input::kCount; ++position) {
    check.Present(check.Input(position));
  }
  if (!check.clean()) return;
  const Operand w = check.Input(rnn_input::kW);
  const Operand r = check.Input(rnn_input::kR);
  const Operand h = check.Input(rnn_input::kH);
  const std::optional<Layer> layer = ReadLayer(check, kCell);
  if (!layer) return;
  CheckWeights(check, w, layer->info.weights, {layer->cells, layer->inputs});
  CheckWeights(check, r, layer->info.weights, {layer->cells, layer->cells});
  CheckBias(check, check.Input(rnn_input::kBias), layer->info.mode, layer->cells);
  check.HasShape(h, {layer->batch, layer->cells});
  check.HasType(h, LOCKSTEP_FLOAT32);
}

void DecodeRnn(const Decoder& from, lockstep_op& op) {
  op.sequence = DecodeSequence(from, kCell);
  op.rnn = {from.Input(rnn_input::kW), from.Input(rnn_input::kR), from.Input(rnn_input::kBias)};
}

std::string RnnAxes(const Model& model, int position) {
  return std::array{SequenceAxes(model), "ci", "cc", "c", "bc"}[position];
}

constexpr InputInfo kInputs[] = {
    {"x", InputRole::kValue}, {"W"}, {"R"}, {"b"}, {"h", InputRole::kState}};

}  // namespace

const OperatorInfo kRnnOperator = {
    .op = Op::kRnn,
    .name = "rnn",
    .short_name = "RNN",
    .schema_name = "UNIDIRECTIONAL_SEQUENCE_RNN",
    .schema_code = 35,
    .inputs = kInputs,
    .outputs = kSequenceOutputs,
    .usual_activation = LOCKSTEP_TANH,
    .mode = [](const Model& model) { return SequenceMode(model, kCell); },
    .infer = [](const Model& model,
                ShapeGetter shape_of) { return InferSequence(model, shape_of, kCell); },
    .settle = [](Model& model,
                 std::span<const Inferred> y) { SettleSequence(model, y[0].shape, kCell); },
    .validate = ValidateRnn,
    .decode = DecodeRnn,
    .axes = RnnAxes,
    .may_resize = IsTimeAxis};

}  // namespace lockstep
