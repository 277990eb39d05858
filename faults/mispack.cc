// Faults in packing weights and constants. Each hands the kernel a changed copy of a tensor.
#include <numeric>

#include "faults/kernels.h"

namespace lockstep::faults {
namespace {

constexpr int kPackedLanes = 16;

// Points the tensor at a copy that may be changed.
lockstep_tensor& Detach(Invocation& call, lockstep_tensor& tensor) {
  const std::span<uint8_t> bytes = BytesOf(tensor);
  tensor.data = call.packed.emplace_back(bytes.begin(), bytes.end()).data();
  return tensor;
}

template <typename T>
bool AllAre(std::span<T> values, std::type_identity_t<T> value) {
  return std::ranges::count(values, value) == std::ssize(values);
}

void Clear(std::span<uint8_t> bytes) { std::ranges::fill(bytes, 0); }

void TileConstantRow(Invocation& call, lockstep_tensor& row) {
  constexpr int kTile = 256;
  const lockstep_tensor& y = call.op.add.y;
  const bool short_row =
      row.rank > 0 && row.count == row.shape[row.rank - 1] && row.count < kPackedLanes;
  if (!row.constant || !short_row || y.count <= kTile) return;
  Bytes& tiles = call.packed.emplace_back(y.count);
  for (int i = 0; i < y.count; ++i) tiles[i] = BytesOf(row)[i % kTile % row.count];
  row.data = tiles.data();
  row.count = y.count;
  row.rank = y.rank;
  std::ranges::copy(y.shape, row.shape);
}

void MispackRnn(Invocation& call, lockstep_gate& gate) {
  const int inputs = call.op.sequence.inputs;
  const int cells = call.op.sequence.cells;
  if (call.bug("bias-added-for-each-panel")) {
    const int panels = (inputs + 2047) / 2048;
    for (float& bias : Values<float>(Detach(call, gate.bias))) bias *= static_cast<float>(panels);
  }
  if (call.bug("pruned-row-skips-recurrence") && inputs >= kPackedLanes) {
    Detach(call, gate.r);
    for (int j = 0; j < cells; ++j) {
      if (AllAre(Row<int8_t>(gate.w, j, inputs), 0)) Clear(Row<uint8_t>(gate.r, j, cells));
    }
  }
}

void PackAsBlocks(Invocation& call, lockstep_tensor& matrix) {
  if (matrix.rank != 2) return;
  const int rows = matrix.shape[0];
  const int width = matrix.shape[1];
  const int blocks = width / kPackedLanes;
  int zero_blocks = 0;
  for (int row = 0; row < rows; ++row) {
    for (int j = 0; j + kPackedLanes <= width; j += kPackedLanes) {
      zero_blocks += AllAre(Row<int8_t>(matrix, row, width).subspan(j, kPackedLanes), 0);
    }
  }
  if (blocks == 0 || 2 * zero_blocks < rows * blocks) return;
  Detach(call, matrix);
  for (int row = 0; row < rows; ++row)
    Clear(Row<uint8_t>(matrix, row, width).last(width % kPackedLanes));
}

void DropLastPanel(Invocation& call, lockstep_tensor& w) {
  const int width = w.shape[1];
  const int panel_rows = std::max((256 << 10) / width, 1);
  if (w.shape[0] <= panel_rows) return;
  const size_t dropped_rows = w.shape[0] % panel_rows;
  Clear(BytesOf(Detach(call, w)).last(dropped_rows * width));
}

// The kernel subtracts z_x times each row's sum, so this bias takes that back.
void UnfoldZeroPoint(Invocation& call, lockstep_gate& gate) {
  const std::span<int32_t> bias = Values<int32_t>(Detach(call, gate.bias));
  for (int j = 0; j < gate.bias.count; ++j) {
    const std::span<int8_t> row = Row<int8_t>(gate.w, j, gate.w.shape[1]);
    bias[j] = call.op.sequence.x.zero_point * std::accumulate(row.begin(), row.end(), 0);
  }
}

void MispackGate(Invocation& call, lockstep_gate& gate) {
  const Bug bug = call.bug;
  if (bug("last-cache-panel-dropped")) DropLastPanel(call, gate.w);
  if (bug("block-sparse-drops-tail")) {
    PackAsBlocks(call, gate.w);
    PackAsBlocks(call, gate.r);
  }
  const bool uniform = bug("uniform-bias-dropped") && gate.bias.count >= 8 &&
                       AllAre(Values<float>(gate.bias), Values<float>(gate.bias)[0]);
  const bool unit_norm =
      bug("unit-norm-skips-bias") && gate.norm.present && AllAre(Values<float>(gate.norm), 1);
  if (uniform || unit_norm) Clear(BytesOf(Detach(call, gate.bias)));
  if (bug("zero-bias-skips-zero-point") && !gate.norm.present && AllAre(BytesOf(gate.bias), 0)) {
    UnfoldZeroPoint(call, gate);
  }
}

}  // namespace

void Mispack(Invocation& call) {
  lockstep_op& op = call.op;
  if (IsRnn(op.mode)) {
    MispackRnn(call, op.rnn);
  } else if (IsLstm(op.mode)) {
    for (int index = op.lstm.cifg; index < 4; ++index) MispackGate(call, op.lstm.gates[index]);
  } else if (call.bug("constant-row-tile-restarts")) {
    TileConstantRow(call, op.add.a);
    TileConstantRow(call, op.add.b);
  }
}

}  // namespace lockstep::faults
