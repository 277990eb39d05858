// What a profile lets an element of an ADD be, besides the reference's result.
#pragma once

#include <optional>
#include <vector>

#include "conformance/judge/interval.h"

namespace lockstep {

class AddAllowance {
 public:
  // The view has the operands as the arithmetic loads them, and must outlive this object.
  AddAllowance(const lockstep_op& op, const Profile& profile);

  // Whether the profile has more to say than that a result equals the reference's.
  static bool Applies(Mode mode, const Profile& profile);

  struct Element {
    // Of the profile's floats. If not, no result is wrong.
    bool in_range = true;
    std::vector<double> others;     // single results that are right too
    std::optional<Interval> range;  // of results that are
    std::optional<double> exact;    // to measure the error from, where one is expected
  };
  Element At(int index, double expected) const;

 private:
  bool AppliesTanh() const {
    return profile_.arithmetic.add_tanh && op_.activation == LOCKSTEP_TANH;
  }
  double Operand(const lockstep_tensor& operand, int index) const;
  Element FloatAt(float a, float b, double expected) const;
  Element QuantizedAt(int index, int64_t a, int64_t b, double expected) const;

  const lockstep_op& op_;
  const Profile& profile_;
  const lockstep_derived_add derived_;
};

}  // namespace lockstep
