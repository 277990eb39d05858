// The parts of RecipeCase. Only + - * / and square roots are used on floats, since IEEE 754 fixes
// their results. No expression draws twice from one stream, since C++ leaves the order open.
#pragma once

#include "base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

Case ExpandAdd(const Recipe& recipe);
Case ExpandSequence(const Recipe& recipe);

// Appends the output, with the shape and signature that follow from the inputs.
void AddOutput(Model& model, Tensor output);

// For an 8-bit type.
int DrawZeroPoint(ZeroPattern pattern, Type type, Random random);

// A factor that takes a power of two as far as it can go and still count as one.
double DrawNearOne(Random random);

// The size of an unknown dimension after a resize.
int DrawOtherSize(int first, int present, Random& random);

}  // namespace lockstep
