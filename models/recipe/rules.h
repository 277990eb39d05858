// Which of a recipe's options go together.
#pragma once

#include "models/recipe/recipe.h"

namespace lockstep {

bool Fits(ValuePattern values, Mode mode);
bool Fits(ScalePattern scales, Mode mode);
bool Fits(CallKind call, const Recipe& recipe);

// Legal, but no converter would write it.
bool IsUnusual(const Recipe& recipe);

// The sizes that the first call uses, and the same with kUnknown.
Shape SizesOf(const Dimensions& dimensions);
Shape SignatureOf(const Dimensions& dimensions);
Dimensions Known(const Shape& shape);

// What is wrong with the recipe's shapes or sizes, or nothing.
std::string SizeProblem(const Recipe& recipe);

}  // namespace lockstep
