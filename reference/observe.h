// The coverage probes that belong to no single rounding step.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <vector>

#include "base/float_format.h"
#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "reference/situations.h"

namespace lockstep::reference {

// Scales that are all equal, or far apart.
void NoteScales(std::initializer_list<float> scales, Situations& seen);

// The scales and extreme operands of an integer binary operator.
template <typename T>
void NoteAddOperands(const lockstep_op& op, Situations& seen) {
  const auto& [a, b, y] = op.add;
  if (IsQuantized(op.mode)) NoteScales({a.scale, b.scale, y.scale}, seen);
  if (y.count == 0) return;  // no element is read
  for (const auto values : {Values<T>(a), Values<T>(b)}) {
    seen.NoteIf(std::ranges::max(values) == std::numeric_limits<T>::max(), Site::kOperand, kMax);
    seen.NoteIf(std::ranges::min(values) == std::numeric_limits<T>::min(), Site::kOperand, kMin);
  }
}

void NoteFloatOperand(FloatFormat in, float operand, Situations& seen);

// Returns an element of the tensor, after noting whether it is at an end of the type.
int64_t NoteCode(const lockstep_tensor& tensor, int64_t code, Situations& seen);

// Special operands of a float binary operator, and where their rounded sum lies.
void NoteFloatSum(const lockstep_op& op, FloatFormat in, float a, float b, float sum,
                  Situations& seen);

// The argument of a float sigmoid or tanh.
void NoteSaturation(Site site, double v, Situations& seen);

// Returns the argument of a 16-bit sigmoid or tanh, after noting its special values.
int64_t Argument(Site site, int64_t v, Situations& seen);

// The variance in the integer layer norm.
void NoteVariance(int64_t variance, Situations& seen);
// Whether the squares of four neighbours, as one vector holds them, add up to more than 32 bits do.
void NoteSquares(std::span<const int64_t> v, Situations& seen);

// A row that is all zero or of one sign. `low` and `high` are its range, widened to hold 0.
void NoteRowKind(Site site, double low, double high, Situations& seen);

// Extreme 8-bit weights and, in integers, the kinds of input row and an LSTM's scales.
void NoteOperands(const lockstep_op& op, Situations& seen);

// Notes when one unit's tanh stays saturated step after step.
class RunWatcher {
 public:
  RunWatcher(int units, Situations& seen) : lengths_(units), seen_(seen) {}

  void Step(int unit, bool saturated) {
    lengths_[unit] = saturated ? lengths_[unit] + 1 : 0;
    seen_.NoteIf(lengths_[unit] >= 32, Site::kTanh, kLongRun);
  }

 private:
  std::vector<int> lengths_;
  Situations& seen_;
};

}  // namespace lockstep::reference
