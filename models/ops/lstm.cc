// The sequence, bidirectional and single-step LSTM.
#include "models/ops/lstm.h"

#include "models/ops/sequence.h"

namespace lockstep {
namespace {

constexpr CellInputs kOneLstmCell[] = {LstmCell(1, 18, FourFrom(20), kNoGates)};
constexpr CellInputs kTwoLstmCells[] = {LstmCell(1, 35, kNoGates, FourFrom(40)),
                                        LstmCell(18, 37, kNoGates, FourFrom(44))};
constexpr size_t kInputsBeforeLayerNorm = 20;

// clang-format off
constexpr InputInfo kLstmInputs[] = {
    {"x", InputRole::kValue},
    {"W_i"}, {"W_f"}, {"W_c"}, {"W_o"},
    {"R_i"}, {"R_f"}, {"R_c"}, {"R_o"},
    {"P_i"}, {"P_f"}, {"P_o"},
    {"b_i"}, {"b_f"}, {"b_c"}, {"b_o"},
    {"W_p"}, {"b_p"},
    {"h", InputRole::kState}, {"c", InputRole::kState},
    {"L_i"}, {"L_f"}, {"L_c"}, {"L_o"}};

constexpr InputInfo kBilstmInputs[] = {
    {"x", InputRole::kValue},
    {"W_i_fw"}, {"W_f_fw"}, {"W_c_fw"}, {"W_o_fw"},
    {"R_i_fw"}, {"R_f_fw"}, {"R_c_fw"}, {"R_o_fw"},
    {"P_i_fw"}, {"P_f_fw"}, {"P_o_fw"},
    {"b_i_fw"}, {"b_f_fw"}, {"b_c_fw"}, {"b_o_fw"},
    {"W_p_fw"}, {"b_p_fw"},
    {"W_i_bw"}, {"W_f_bw"}, {"W_c_bw"}, {"W_o_bw"},
    {"R_i_bw"}, {"R_f_bw"}, {"R_c_bw"}, {"R_o_bw"},
    {"P_i_bw"}, {"P_f_bw"}, {"P_o_bw"},
    {"b_i_bw"}, {"b_f_bw"}, {"b_c_bw"}, {"b_o_bw"},
    {"W_p_bw"}, {"b_p_bw"},
    {"h_fw", InputRole::kState}, {"c_fw", InputRole::kState},
    {"h_bw", InputRole::kState}, {"c_bw", InputRole::kState},
    {"aux", InputRole::kValue},
    {"A_i_fw"}, {"A_f_fw"}, {"A_c_fw"}, {"A_o_fw"},
    {"A_i_bw"}, {"A_f_bw"}, {"A_c_bw"}, {"A_o_bw"}};
// clang-format on

}  // namespace

Operands LstmOperands(const OperatorRow& row) {
  if (row.is_bidirectional()) return {.inputs = kBilstmInputs, .cells = kTwoLstmCells, .aux = 39};
  return {.inputs = kLstmInputs, .old_input_count = kInputsBeforeLayerNorm, .cells = kOneLstmCell};
}

void DecodeLstm(const Decoder& from, const CellInputs& cell, lockstep_op& op) {
  const Model& model = from.model;
  const auto intermediate = [&](int position) -> const Tensor& {
    return model.tensors[model.intermediates[position]];
  };
  const bool int8 = op.mode == LOCKSTEP_LSTM_INT8,
             norm = model.Input(cell.norm[LOCKSTEP_FORGET_GATE]);
  op.lstm = {.cifg = !model.Input(cell.w[LOCKSTEP_INPUT_GATE]),
             .projection = from.Input(cell.projection),
             .projection_bias = from.Input(cell.projection_bias),
             .c = from.Input(cell.c),
             .cell_clip = model.options.cell_clip,
             .proj_clip = model.options.proj_clip};
  for (int gate = op.lstm.cifg; gate < 4; ++gate) {
    op.lstm.gates[gate] = {.w = from.Input(cell.w[gate]),
                           .r = from.Input(cell.r[gate]),
                           .bias = from.Input(cell.bias[gate]),
                           .peephole = from.Input(cell.peephole[gate]),
                           .norm = from.Input(norm ? cell.norm[gate] : kAbsent),
                           .unit = norm && int8 ? intermediate(gate).scale() : 0x1p-12f};
  }
  if (!IsQuantized(op.mode)) return;
  const Tensor& hidden = int8 && !model.intermediates.empty() ? intermediate(kHiddenIntermediate)
                                                              : *model.Input(cell.h);
  op.lstm.hidden_scale = hidden.scale();
  op.lstm.hidden_zero_point = static_cast<int32_t>(hidden.zero_point());
}

}  // namespace lockstep
