#include "reference/observe.h"

#include <algorithm>
#include <limits>

#include "models/ops/mode.h"
#include "models/ops/view.h"

namespace lockstep::reference {
namespace {

template <typename T>
std::pair<int, int> RangeWith(int start, std::span<T> values) {
  int low = start;
  int high = start;
  for (const int value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return {low, high};
}

void NoteWeights(const lockstep_tensor& matrix, Situations& seen) {
  if (matrix.rank != 2 || matrix.type == LOCKSTEP_FLOAT32) return;
  const auto [low, high] = RangeWith(0, Values<int8_t>(matrix));
  seen.NoteIf(low == -128, Site::kWeight, kMin);
  seen.NoteIf(high == 127, Site::kWeight, kMax);
}

template <typename T>
void NoteIntegerInput(const lockstep_sequence& sequence, Situations& seen) {
  const int zero = sequence.x.zero_point;
  for (int row = 0; row < sequence.batch * sequence.steps; ++row) {
    const auto [low, high] = RangeWith(zero, Row<T>(sequence.x, row, sequence.inputs));
    NoteRowKind(Site::kXRow, low - zero, high - zero, seen);
    seen.NoteIf(low == std::numeric_limits<T>::min(), Site::kOperand, kMin);
    seen.NoteIf(high == std::numeric_limits<T>::max(), Site::kOperand, kMax);
  }
}

}  // namespace

void NoteRowKind(Site site, double low, double high, Situations& seen) {
  seen.NoteIf(low == 0 && high == 0, site, kZero);
  seen.NoteIf(low == 0 && high > 0, site, kPositive);
  seen.NoteIf(low < 0 && high == 0, site, kNegative);
}

void NoteOperands(const lockstep_op& op, Situations& seen) {
  const auto& gates = op.lstm.gates;
  for (const lockstep_gate* gate : {&op.rnn, &gates[0], &gates[1], &gates[2], &gates[3]}) {
    NoteWeights(gate->w, seen);
    NoteWeights(gate->r, seen);
  }
  NoteWeights(op.lstm.projection, seen);
  if (!IsQuantized(op.mode)) return;

  if (op.mode == LOCKSTEP_LSTM_INT8) {
    NoteIntegerInput<int8_t>(op.sequence, seen);
  } else {
    NoteIntegerInput<int16_t>(op.sequence, seen);
  }
  const auto [smallest, largest] = std::minmax(
      {gates[1].w.scale, gates[2].w.scale, gates[3].w.scale, gates[1].r.scale, gates[3].r.scale});
  seen.NoteIf(smallest == largest, Site::kScales, kEqual);
  seen.NoteIf(largest >= smallest * 0x1p10, Site::kScales, kExtreme);
}

}  // namespace lockstep::reference
