// The parts of RecipeCase. Only + - * / and square roots are used on floats, since IEEE 754 fixes
// their results. No expression draws twice from one stream, since C++ leaves the order open.
#pragma once

#include <bit>
#include <cstdint>

#include "base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

Case ExpandBinary(const Recipe& recipe);
Case ExpandUnary(const Recipe& recipe);
Case ExpandDense(const Recipe& recipe);
Case ExpandSequence(const Recipe& recipe);

// Appends the output, with the shape and signature that follow from the inputs.
void AddOutput(Model& model, Tensor output);

// For an 8-bit type.
int DrawZeroPoint(ZeroPattern pattern, Type type, Random random);

// A factor that takes a power of two as far as it can go and still count as one.
double DrawNearOne(Random random);

inline double PowerOfTwoBelow(double value) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) >> 52 << 52);
}

// Gives each unknown dimension of the shape, which starts with these, another size.
void DrawOtherSizes(const Dimensions& dimensions, Random random, Shape& shape);

// The size of an unknown dimension after a resize.
int DrawOtherSize(int first, int present, Random& random);

}  // namespace lockstep
