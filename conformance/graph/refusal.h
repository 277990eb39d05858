// A target that cannot run a whole model is wrong only if it has all that the model needs.
#pragma once

#include <string>

#include "conformance/graph/trial.h"

namespace lockstep {

// One that is invalid or outside the target's scope, or null.
const FileOperator* FirstOutOfScope(const GraphCase& test, const TargetRecord& record);

// Each gives the reason why the end of the untouched run is no failure, as a clause, or else
// nothing.

// By the operators that the model has.
std::string ExcuseAtSight(const Trial& trial, const TargetRecord& record);
// By those that are left of it, once it has been reduced.
std::string ExcuseOfReduced(const Trial& reduced);

}  // namespace lockstep
