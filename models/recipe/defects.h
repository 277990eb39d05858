// Ways to make a model invalid on purpose. A target may refuse or accept one, but not crash.
#pragma once

#include <string_view>
#include <vector>

#include "models/recipe/recipe.h"

namespace lockstep {

// The names that `invalid=` takes in a mode.
std::vector<std::string_view> DefectNames(Mode mode);
// Whether the recipe names a defect that can be planted in it.
bool DefectFits(const Recipe& recipe);
void PlantDefect(const Recipe& recipe, Case& test);

}  // namespace lockstep
