#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// Each takes the valid cases that the published gate has in one mode.

// With the sizes of real models. They complete the covering array's class of production sizes.
std::vector<Recipe> ProductionCases(std::span<const Recipe> gate, Random random);
// For kinds of input that the gate lacks.
std::vector<Recipe> GapCases(std::span<const Recipe> gate, Random random);
// Whether the reference's own outputs are a pass, and not inconclusive.
bool IsTelling(const Recipe& recipe);
// The positions of cases that hold nothing which the telling others, and the added ones, do not.
std::vector<size_t> RepeatingCases(std::span<const Recipe> gate, std::span<const Recipe> added);

}  // namespace lockstep
