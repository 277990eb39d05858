// h = act(b + W·x + A·aux + R·h)
#include <algorithm>
#include <cmath>

#include "models/ops/view.h"
#include "reference/float_math.h"
#include "reference/kernels.h"

namespace lockstep::reference {

void Rnn(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace) {
  const lockstep_sequence& sequence = op.sequence;
  const FloatMath math(op.mode, arithmetic, seen, trace);
  NoteOperands(op, seen);
  for (int batch = 0; batch < sequence.batch; ++batch) {
    const auto state = Row<float>(sequence.h, batch, sequence.cells);
    RunWatcher runs(sequence.cells, seen);
    for (int step = 0; step < sequence.steps; ++step) {
      trace.BeginStep(batch, step);
      const int row = RowAfter(op, batch, step);
      const Inputs inputs = math.InputsAt(op, row);
      const Operand h = math.Prepare(Site::kHRow, state);
      const auto y = OutputRow(op, row);
      for (int j = 0; j < sequence.cells; ++j) {
        const double sum = Values<float>(op.rnn.bias)[j] +
                           math.Dot(op.rnn.w, op.direction.aux_w[0], j, inputs) +
                           math.Dot(op.rnn.r, j, h);
        y[j] = math.Output(math.Activate(op.activation, trace.Add("argument", sum)));
        runs.Step(j, op.activation == LOCKSTEP_TANH && std::fabs(y[j]) == 1);
      }
      std::ranges::copy(y, state.begin());
    }
  }
}

}  // namespace lockstep::reference
