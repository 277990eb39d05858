// One step of a float or hybrid RNN, LSTM or FULLY_CONNECTED, in intervals.
#pragma once

#include <optional>
#include <span>

#include "conformance/judge/products.h"

namespace lockstep {

class StepBounds {
 public:
  // Reads the weights now. The view must outlive this object.
  StepBounds(const lockstep_op& op, const Profile& profile, Basis basis);

  // Bounds on the next h of a batch entry, from that row of x. An LSTM's `c` is updated; an RNN's
  // is ignored. Neither means anything if the step has overflowed.
  Intervals Step(int row, const Intervals& h, std::span<Interval> c);

  bool overflowed() const { return math_.overflowed(); }
  double longest_sum() const { return math_.longest_sum(); }
  // Of any gate in the last step.
  double largest_argument() const { return largest_argument_; }
  // Whether a hybrid level or a clamp has been in doubt, which puts right values at the ends of
  // their bounds.
  bool met_tie() const { return met_tie_ || math_.met_corner(); }

 private:
  struct Gate {
    const lockstep_gate* tensors = nullptr;
    std::optional<WeightMatrix> w, aux_w, r;
  };
  struct Operands {
    const Intervals& h;
    RowBounds x_row, h_row;
    std::optional<RowBounds> aux_row;
    std::span<const Interval> c;
  };

  Interval Element(const lockstep_tensor& vector, int j);
  RowBounds Bounds(Intervals row);
  void Load(int index, const lockstep_gate& tensors);
  Intervals Argument(const Gate& gate, const Operands& operands);
  Intervals Project(const Intervals& m);

  const lockstep_op& op_;
  IntervalMath math_;
  bool met_tie_ = false;
  double largest_argument_ = 0;
  Gate gates_[4];  // an RNN has only the first
  std::optional<WeightMatrix> projection_;
};

}  // namespace lockstep
