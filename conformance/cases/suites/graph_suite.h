// The open suites' cases for targets that take graphs.
#pragma once

#include <vector>

#include "models/recipe/recipe.h"

namespace lockstep {

// Motifs, every style of file for graphs and for single operators, and lowered layers. `full` holds
// the gate's.
std::vector<Recipe> GraphSuite(bool full);

}  // namespace lockstep
