// What the recipe of a graph expands to: the same bytes on every platform and in every release.
#pragma once

#include "models/graph/graph_case.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// The recipe must have no problem.
GraphCase GraphCaseOf(const Recipe& recipe);

// The float operator that one direction of a lowered layer has its weights and its first state
// from, and the first direction its inputs too. A GRU takes an LSTM's first three gates for z, r
// and n, and its peepholes for the recurrent bias.
Recipe FusedTwin(const Recipe& recipe, int direction);

}  // namespace lockstep
