// What a profile allows in a unary operator, a quantized MUL or an integer FULLY_CONNECTED.
#pragma once

#include <vector>

#include "conformance/judge/allowed.h"
#include "conformance/judge/judge.h"
#include "conformance/judge/profile.h"
#include "models/ops/case.h"

namespace lockstep {

class Leeway {
 public:
  // The case has its values as the profile's arithmetic loads them.
  Leeway(const Case& test, const Profile& profile);

  // Of the modes that are judged element by element. The others have an AddAllowance.
  static bool IsFor(Mode mode) {
    return IsUnary(mode) || (IsQuantized(mode) && !IsSum(mode) && !IsRecurrent(mode));
  }

  // Whether right results differ so much that their error is worth measuring.
  static bool IsMeasured(Mode mode, const Profile& profile);

  Allowed At(int call, int index) const;

 private:
  Allowed FloatAt(double exact) const;
  Allowed CodeAt(double exact, double expected) const;

  const Model& model_;
  const Mode mode_;
  const Profile profile_;
  const reference::Method method_;
  std::vector<Expectation> ways_;
  std::vector<std::vector<long double>> exact_, doubts_;  // by call
};

}  // namespace lockstep
