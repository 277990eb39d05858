// Cuts a case down along one of the axes that its operator names, in every tensor that has it.
#pragma once

#include <string_view>

#include "models/ops/case.h"

namespace lockstep {

inline constexpr std::string_view kAxisNames = "tbiaock01234567";

// The largest in any call, or 0 if the operator has no such axis.
int AxisSize(const Case& test, char name);
// Keeps the positions from `first` up to `end`.
Case CutAxis(const Case& whole, char name, int first, int end);

}  // namespace lockstep
