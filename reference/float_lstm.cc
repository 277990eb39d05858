// The float and hybrid LSTM.
#include <algorithm>
#include <cmath>

#include "models/ops/view.h"
#include "reference/float_math.h"
#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

using Floats = std::span<float>;

float Peephole(const lockstep_tensor& p, int j) {
  return p.type == LOCKSTEP_FLOAT32 ? Values<float>(p)[j] : p.scale * Values<int8_t>(p)[j];
}

// b + v or, with layer norm, b + L ⊙ norm(v), where v = W·x + A·aux + R·h + P ⊙ c.
Vector GateArgument(const FloatMath& math, const lockstep_op& op, int index, const Inputs& inputs,
                    const Operand& h, Floats c) {
  const lockstep_gate& gate = op.lstm.gates[index];
  const int cells = static_cast<int>(c.size());
  Vector v(cells);
  for (int j = 0; j < cells; ++j) {
    v[j] = math.Dot(gate.w, op.direction.aux_w[index], j, inputs);
    v[j] +=
        IsDiagonal(gate) ? double{Values<float>(gate.r)[j]} * h.values[j] : math.Dot(gate.r, j, h);
    if (gate.peephole.present) v[j] += double{Peephole(gate.peephole, j)} * c[j];
  }
  if (gate.norm.present) {
    for (const double sum : v) math.trace().Add(index, "_sum", sum);
    v = math.Normalize(v);
    for (int j = 0; j < cells; ++j) v[j] *= Values<float>(gate.norm)[j];
  }
  for (int j = 0; j < cells; ++j)
    v[j] = math.trace().Add(index, "_argument", v[j] + Values<float>(gate.bias)[j]);
  return v;
}

// h = clip(b_p + W_p·m)
void Project(const FloatMath& math, const lockstep_lstm& lstm, Floats hidden, Floats h) {
  const Operand m = math.Prepare(Site::kMRow, hidden);
  for (int j = 0; j < std::ssize(h); ++j) {
    const double bias = lstm.projection_bias.present ? Values<float>(lstm.projection_bias)[j] : 0;
    const double sum = bias + math.Dot(lstm.projection, j, m);
    h[j] = math.Output(
        math.Clip(Site::kProjClip, math.trace().Add("projection", sum), lstm.proj_clip));
  }
}

void Step(const FloatMath& math, const lockstep_op& op, const Inputs& inputs, Floats state,
          Floats c) {
  const lockstep_lstm& lstm = op.lstm;
  const int cells = op.sequence.cells;
  Trace& trace = math.trace();
  const Operand h = math.Prepare(Site::kHRow, state);
  const auto argument = [&](int gate) { return GateArgument(math, op, gate, inputs, h, c); };

  const Vector pre_i = lstm.cifg ? Vector() : argument(LOCKSTEP_INPUT_GATE);
  const Vector pre_f = argument(LOCKSTEP_FORGET_GATE);
  const Vector pre_g = argument(LOCKSTEP_CELL_GATE);
  for (int j = 0; j < cells; ++j) {
    const double f = trace.Add("f", math.Sigmoid(pre_f[j]));
    const double i = trace.Add("i", lstm.cifg ? 1 - f : math.Sigmoid(pre_i[j]));
    const double g = trace.Add("g", math.Activate(op.activation, pre_g[j]));
    const double sum = f * trace.Add("c_before", c[j]) + i * g;
    c[j] = trace.Add("c", static_cast<float>(math.Clip(Site::kCellClip, sum, lstm.cell_clip)));
  }

  const Vector pre_o = argument(LOCKSTEP_OUTPUT_GATE);  // its peephole sees the new c
  std::vector<float> m(cells);
  for (int j = 0; j < cells; ++j) {
    const double o = trace.Add("o", math.Sigmoid(pre_o[j]));
    m[j] = trace.Add("m", static_cast<float>(o * math.Activate(op.activation, c[j])));
  }
  if (lstm.projection.present) {
    Project(math, lstm, m, state);
  } else {
    for (int j = 0; j < cells; ++j) state[j] = math.Output(m[j]);
  }
}

}  // namespace

void FloatLstm(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
               Trace& trace) {
  const lockstep_sequence& sequence = op.sequence;
  const FloatMath math(op.mode, arithmetic, seen, trace);
  NoteOperands(op, seen);
  for (int batch = 0; batch < sequence.batch; ++batch) {
    const Floats h = Row<float>(sequence.h, batch, sequence.outputs);
    const Floats c = Row<float>(op.lstm.c, batch, sequence.cells);
    RunWatcher runs(sequence.cells, seen);
    for (int step = 0; step < sequence.steps; ++step) {
      trace.BeginStep(batch, step);
      const int row = RowAfter(op, batch, step);
      Step(math, op, math.InputsAt(op, row), h, c);
      std::ranges::copy(h, OutputRow(op, row).begin());
      for (int j = 0; j < sequence.cells; ++j) {
        runs.Step(j, op.activation == LOCKSTEP_TANH && std::fabs(c[j]) > 9);
      }
    }
  }
}

}  // namespace lockstep::reference
