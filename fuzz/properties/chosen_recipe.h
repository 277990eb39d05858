// A recipe made of plain choices, so that RapidCheck can shrink it and libFuzzer can mutate it.
#pragma once

#include <functional>

#include "models/recipe/recipe.h"

namespace lockstep {

// Returns a number from `low` to `high`, both included. The lowest gives the simplest recipe.
using Pick = std::function<int(int low, int high)>;

// A small valid recipe with any of the mode's options.
Recipe ChosenRecipe(Mode mode, const Pick& choose);

}  // namespace lockstep
