// The pieces that the float and hybrid RNN and LSTM share. Sums are kept in double.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "reference/observe.h"
#include "reference/reference.h"

namespace lockstep::reference {

using Vector = std::vector<double>;

// A row as a matrix meets it: as it is or, in a hybrid mode, as scale * levels.
struct Operand {
  std::span<const float> values;
  std::vector<int> levels;  // less the zero point
  float scale = 1;
};

// A step's inputs.
struct Inputs {
  Operand x;
  std::optional<Operand> aux;
};

// The row of x and y that a batch entry comes to after that many steps.
inline int RowAfter(const lockstep_op& op, int batch, int steps) {
  return RowIndex(op.sequence, batch,
                  op.direction.backward ? op.sequence.steps - 1 - steps : steps);
}

// Where h goes in that row of y.
inline std::span<float> OutputRow(const lockstep_op& op, int row) {
  const lockstep_tensor& y = op.sequence.y;
  return Row<float>(y, row, y.shape[2]).subspan(op.direction.y_offset, op.sequence.outputs);
}

class FloatMath {
 public:
  FloatMath(Mode mode, const Arithmetic& arithmetic, Situations& seen, Trace& trace)
      : mode_(mode), format_(arithmetic.value_format), seen_(seen), trace_(trace) {}

  // A new value of h, as the next step will load it.
  float Output(double h) const { return trace_.Add("h", RoundTo(format_, static_cast<float>(h))); }
  Trace& trace() const { return trace_; }

  Operand Prepare(Site site, std::span<const float> row) const;
  Inputs InputsAt(const lockstep_op& op, int row) const;
  // One row of W·x + A·aux.
  double Dot(const lockstep_tensor& w, const lockstep_tensor& a, int row,
             const Inputs& inputs) const;
  // One row of the matrix times the operand.
  double Dot(const lockstep_tensor& matrix, int row, const Operand& operand) const;

  double Sigmoid(double v) const;
  double Activate(Activation activation, double v) const;
  // A limit of 0 turns clipping off.
  double Clip(Site site, double v, double limit) const;
  Vector Normalize(Vector v) const;

 private:
  void QuantizeSymmetric(Site site, float magnitude, Operand& operand) const;
  void QuantizeAsymmetric(Site site, float low, float high, Operand& operand) const;
  int Round(Site site, double v, int low, int high) const;

  Mode mode_;
  FloatFormat format_;
  Situations& seen_;
  Trace& trace_;
};

}  // namespace lockstep::reference
