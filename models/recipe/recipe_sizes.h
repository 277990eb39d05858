// A recipe's shapes and sizes: what they allow, and what they cost.
#pragma once

#include <functional>

#include "models/recipe/recipe.h"

namespace lockstep {

// The sizes that the first call uses, and the same with kUnknown; empty if none is unknown.
Shape SizesOf(const Dimensions& dimensions);
Shape SignatureOf(const Dimensions& dimensions);
Dimensions Known(const Shape& shape);
// Null where the shape's rank is lower.
Dimension* FromRight(Dimensions& shape, size_t axis);

double LargestSize(Dimension dimension);

// What is wrong with them, or nothing.
std::string SizeProblem(const Recipe& recipe);

// As Work(const Case&), without expanding the recipe.
int64_t Work(const Recipe& recipe);

}  // namespace lockstep
