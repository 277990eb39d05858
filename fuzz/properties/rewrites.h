// Other ways to ask for the same computation, with what they must then give.
#pragma once

#include <vector>

#include "conformance/targets/protocol/target.h"

namespace lockstep {

struct Rewritten {
  Case test;
  std::vector<CallResult> predicted;
};

// Each takes a case of one call, and what a target made of it.

// The steps before `split` in one call, and the rest in the next. The steps must be resizable.
Rewritten InPieces(const Case& test, const CallResult& result, int split);
Rewritten InOtherLayout(const Case& test, const CallResult& result);
// The states must have rank 2.
Rewritten OneRow(const Case& test, const CallResult& result, int row);
// One cell of a bidirectional operator as a unidirectional one, which for the backward cell (1)
// gets the input reversed. There may be no auxiliary weights.
Rewritten OneDirection(const Case& test, const CallResult& result, int direction);
// A single-step operator as a sequence of one step.
Rewritten AsSequence(const Case& test, const CallResult& result);
// An ADD whose operands both have the output's shape.
Rewritten Expanded(const Case& test, const CallResult& result);

}  // namespace lockstep
