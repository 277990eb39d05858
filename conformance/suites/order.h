#pragma once

#include <vector>

#include "models/recipe/recipe.h"

namespace lockstep {

// Orders a suite so that a wrong kernel fails early: a recipe comes the sooner, the fewer others
// before it have its rarest word. The order never changes within a version of the suites.
void PutNoveltyFirst(std::vector<Recipe>& recipes);

}  // namespace lockstep
