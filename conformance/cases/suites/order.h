#pragma once

#include <vector>

#include "models/recipe/recipe.h"

namespace lockstep {

// Orders a suite so that a wrong kernel fails early: a recipe comes the sooner, the fewer others
// before it have its rarest word.
void PutNoveltyFirst(std::vector<Recipe>& recipes);

// By the rough work of one call. Not by Work(), which may be tuned, and would then move the cases.
bool IsCostly(const Recipe& recipe);
bool IsHuge(const Recipe& recipe);

}  // namespace lockstep
