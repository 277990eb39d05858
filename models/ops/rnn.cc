// The sequence, bidirectional and single-step RNN.
#include "models/ops/sequence.h"
#include "models/ops/sequence_checks.h"

namespace lockstep {
namespace {

void ValidateRnnCell(Checker& check, const CellInputs& cell) {
  for (const int position : {0, cell.w[0], cell.r[0], cell.bias[0], cell.h}) {
    check.Present(check.Input(position));
  }
  if (!check.clean()) return;

  const std::optional<Layer> layer = ReadLayer(check, cell);
  if (!layer) return;
  CheckWeights(check, check.Input(cell.w[0]), layer->info.weights, {layer->cells, layer->inputs});
  CheckWeights(check, check.Input(cell.r[0]), layer->info.weights, {layer->cells, layer->cells});
  CheckBias(check, check.Input(cell.bias[0]), layer->info.mode, layer->cells);
  check.HasShape(check.Input(cell.h), {layer->batch, layer->cells});
  check.HasType(check.Input(cell.h), LOCKSTEP_FLOAT32);
}

void ValidateRnn(Checker& check) {
  for (const CellInputs& cell : Info(check.model().op).cells) {
    if (check.clean()) ValidateRnnCell(check, cell);
  }
}

void DecodeRnn(const Decoder& from, lockstep_op& op) {
  const CellInputs& cell = DecodeSequence(from, op);
  op.rnn = {from.Input(cell.w[0]), from.Input(cell.r[0]), from.Input(cell.bias[0])};
}

constexpr CellInputs kOneRnnCell[] = {RnnCell(1)};
constexpr CellInputs kTwoRnnCells[] = {RnnCell(1, 10), RnnCell(5, 11)};

// clang-format off
constexpr InputInfo kRnnInputs[] = {
    {"x", InputRole::kValue}, {"W"}, {"R"}, {"b"}, {"h", InputRole::kState}};

constexpr InputInfo kBirnnInputs[] = {
    {"x", InputRole::kValue},
    {"W_fw"}, {"R_fw"}, {"b_fw"}, {"h_fw", InputRole::kState},
    {"W_bw"}, {"R_bw"}, {"b_bw"}, {"h_bw", InputRole::kState},
    {"aux", InputRole::kValue}, {"A_fw"}, {"A_bw"}};
// clang-format on

}  // namespace

const OperatorInfo kRnnOperator = Recurrent({.op = Op::kRnn,
                                             .name = "rnn",
                                             .short_name = "RNN",
                                             .schema_name = "UNIDIRECTIONAL_SEQUENCE_RNN",
                                             .schema_code = 35,
                                             .inputs = kRnnInputs,
                                             .cells = kOneRnnCell,
                                             .validate = ValidateRnn,
                                             .decode = DecodeRnn});

const OperatorInfo kBirnnOperator = Recurrent({.op = Op::kBirnn,
                                               .name = "birnn",
                                               .short_name = "bidirectional RNN",
                                               .schema_name = "BIDIRECTIONAL_SEQUENCE_RNN",
                                               .schema_code = 46,
                                               .inputs = kBirnnInputs,
                                               .cells = kTwoRnnCells,
                                               .aux = 9,
                                               .on_request = true,
                                               .validate = ValidateRnn,
                                               .decode = DecodeRnn});

const OperatorInfo kRnnStepOperator = Recurrent({.op = Op::kRnnStep,
                                                 .name = "rnn-step",
                                                 .short_name = "single-step RNN",
                                                 .schema_name = "RNN",
                                                 .schema_code = 24,
                                                 .inputs = kRnnInputs,
                                                 .cells = kOneRnnCell,
                                                 .single_step = true,
                                                 .on_request = true,
                                                 .validate = ValidateRnn,
                                                 .decode = DecodeRnn});

}  // namespace lockstep
