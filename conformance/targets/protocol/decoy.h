// The other operator that a worker runs beside a case, to show what two instances of a port share.
#pragma once

#include <functional>

#include "models/ops/case.h"

namespace lockstep {

// Whether a target has promised to run such a case. Null stands for always.
using InScope = std::function<bool(const Case&)>;

// A valid case of one call in the same mode, as unlike the valid `test` as its host and the scope
// allow.
Case MakeDecoy(const Case& test, const InScope& in_scope);

}  // namespace lockstep
