// The pieces that the float and hybrid RNN and LSTM share. Sums are kept in double.
#pragma once

#include <span>
#include <vector>

#include "models/ops/mode.h"
#include "reference/observe.h"

namespace lockstep::reference {

using Vector = std::vector<double>;

// A row as a matrix meets it: as it is or, in a hybrid mode, as scale * levels.
struct Operand {
  std::span<const float> values;
  std::vector<int> levels;  // less the zero point
  float scale = 1;
};

class FloatMath {
 public:
  FloatMath(Mode mode, Situations& seen) : mode_(mode), seen_(seen) {}

  Operand Prepare(Site site, std::span<const float> row) const;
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
  Situations& seen_;
};

}  // namespace lockstep::reference
