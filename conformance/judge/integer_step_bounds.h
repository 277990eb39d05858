// One step of an integer LSTM as real arithmetic, in intervals that hold what 16-bit gates and
// cells may lose. See docs/judging.md.
#pragma once

#include <span>

#include "conformance/judge/interval.h"

namespace lockstep {

class IntegerStepBounds {
 public:
  // The view must outlive this object.
  // Without `allowing`, nothing is lost, and an interval holds only the choices of saturation.
  IntegerStepBounds(const lockstep_op& op, const Profile& profile, bool allowing);

  // The exact next h, in codes that are neither rounded nor saturated. `h` is in codes too, and `c`
  // in real values; it is updated.
  Intervals Step(int row, std::span<const int32_t> h, std::span<Interval> c) const;

 private:
  Interval Widened(Interval v, double by) const {
    return allowing_ ? Interval{v.low - by, v.high + by} : v;
  }
  Interval Sigmoid(Interval v) const;
  Interval Tanh(Interval v) const;
  Intervals Argument(int index, std::span<const int32_t> x, std::span<const int32_t> h,
                     std::span<const Interval> c) const;
  void Normalize(const lockstep_gate& gate, Intervals& v) const;
  Intervals Project(const Intervals& m) const;

  const lockstep_op& op_;
  const lockstep_lstm& lstm_;
  const lockstep_derived_lstm derived_;
  const bool as_micro_, allowing_;
  // Kernels take a cell scale that is nearly a power of two for one.
  const Interval cell_factor_;
};

// An integer tensor's elements, from that one on.
std::vector<int32_t> Codes(const lockstep_tensor& tensor, int64_t first, int count);

}  // namespace lockstep
