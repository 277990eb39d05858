// The factors of the gate's covering arrays.
#pragma once

#include <map>
#include <string>

#include "models/recipe/recipe.h"

namespace lockstep {

// The gate has fewer cases of a mode whose cells are another mode's: in two directions, for one
// step, or with their weights typed uint8.
inline bool IsSparedInGate(Mode mode) {
  return PartMode(mode) != mode || (IsRecurrent(mode) && Info(mode).weights == LOCKSTEP_UINT8);
}

// Of an operator that lowered layers are made of, other than ADD.
inline bool IsLowered(Mode mode) { return !IsRecurrent(mode) && OpOf(mode) != Op::kAdd; }

// A level for each factor that the recipe has one of. Keys that are alike up to a "=" are of one
// factor.
using Levels = std::map<std::string, std::string>;
Levels LevelsOf(const Recipe& recipe);

}  // namespace lockstep
