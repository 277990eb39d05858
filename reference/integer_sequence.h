// What LiteRT's and tflite-micro's integer LSTMs share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

#include "models/ops/view.h"
#include "reference/observe.h"
#include "reference/trace.h"

namespace lockstep::reference {

using Integers = std::vector<int64_t>;

// One row of an int8 matrix times (v - zero_point).
template <typename T>
int64_t Dot(const lockstep_tensor& matrix, int row, std::span<T> v, int zero_point) {
  const auto weights = Row<int8_t>(matrix, row, matrix.shape[1]);
  int64_t sum = 0;
  for (size_t j = 0; j < weights.size(); ++j) sum += weights[j] * (v[j] - zero_point);
  return sum;
}

// Calls step(batch, x, h, c) for each step of each batch row. The output is the new h.
template <typename T, typename Step>
void ForEachStep(const lockstep_op& op, Situations& seen, Trace& trace, Step step) {
  const lockstep_sequence& sequence = op.sequence;
  NoteOperands(op, seen);
  for (int batch = 0; batch < sequence.batch; ++batch) {
    const auto h = Row<T>(sequence.h, batch, sequence.outputs);
    const auto c = Row<int16_t>(op.lstm.c, batch, sequence.cells);
    RunWatcher runs(sequence.cells, seen);
    for (int time = 0; time < sequence.steps; ++time) {
      trace.BeginStep(batch, time);
      const int row = RowIndex(sequence, batch, time);
      step(batch, Row<T>(sequence.x, row, sequence.inputs), h, c);
      std::ranges::copy(h, Row<T>(sequence.y, row, sequence.outputs).begin());
      for (int j = 0; j < sequence.cells; ++j) runs.Step(j, std::abs(c[j]) >= INT16_MAX);
    }
  }
}

}  // namespace lockstep::reference
