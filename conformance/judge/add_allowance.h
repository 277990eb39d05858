// What a profile lets an element of an ADD, a SUB or a float MUL be, besides the reference's
// result.
#pragma once

#include "conformance/judge/allowed.h"
#include "conformance/judge/interval.h"

namespace lockstep {

class AddAllowance {
 public:
  // The view has the operands as the arithmetic loads them, and must outlive this object.
  AddAllowance(const lockstep_op& op, const Profile& profile);

  // Whether the profile has more to say than that a result equals the reference's.
  static bool Applies(Mode mode, const Profile& profile);

  Allowed At(int index, double expected) const;

 private:
  bool AppliesTanh() const {
    return profile_.arithmetic.add_tanh && op_.activation == LOCKSTEP_TANH;
  }
  double Operand(const lockstep_tensor& operand, int index) const;
  Allowed FloatAt(float a, float b, double expected) const;
  Allowed QuantizedAt(int index, int64_t a, int64_t b, double expected) const;

  const lockstep_op& op_;
  const Profile& profile_;
  const lockstep_derived_add derived_;
};

}  // namespace lockstep
