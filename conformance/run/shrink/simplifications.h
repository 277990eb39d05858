// The ways in which a recipe can be made simpler.
#pragma once

#include <vector>

#include "models/recipe/kind.h"

namespace lockstep {

// An edit that no longer applies, after earlier ones of its list, changes nothing.
std::vector<Edit> LeapEdits();  // many steps at once
std::vector<Edit> OptionEdits(const Recipe& of);
std::vector<Edit> CallEdits(const Recipe& recipe);
// To the default pattern, and from there on to the other patterns before the present one.
std::vector<Edit> ValueEdits();
std::vector<Edit> OtherPatternEdits();

// An ADD of `size` elements, whose first has the operands of this element of the recipe's output.
Recipe CutAround(Recipe recipe, int64_t element, int size);

}  // namespace lockstep
