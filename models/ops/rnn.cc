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

Operands RnnOperands(const OperatorRow& row) {
  if (row.is_bidirectional()) return {.inputs = kBirnnInputs, .cells = kTwoRnnCells, .aux = 9};
  return {.inputs = kRnnInputs, .cells = kOneRnnCell};
}

void ValidateRnn(Checker& check) {
  for (const CellInputs& cell : Info(check.model().op).cells) {
    if (check.clean()) ValidateRnnCell(check, cell);
  }
}

void DecodeRnn(const Decoder& from, const CellInputs& cell, lockstep_op& op) {
  op.rnn = {from.Input(cell.w[0]), from.Input(cell.r[0]), from.Input(cell.bias[0])};
}

}  // namespace lockstep
