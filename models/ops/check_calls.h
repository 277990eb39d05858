#pragma once

#include "models/ops/case.h"

namespace lockstep {

// Throws InputError unless the case keeps the promises in case.h and the limits in size_limits.h,
// which everything that runs a case relies on. A model may be invalid if a label says `invalid=`.
void CheckCalls(const Case& test);

}  // namespace lockstep
