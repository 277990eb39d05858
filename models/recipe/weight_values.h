// The weight patterns of RNN and LSTM recipes: what training, pruning and conversion leave behind.
#pragma once

#include "models/recipe/sequence_values.h"

namespace lockstep {

// The gain that lets the tensor hold the pattern's values, in place of the value pattern's `gain`.
double WeightGain(const Recipe& recipe, Part part, int width, double gain);

// Reshapes a whole tensor that the value pattern has filled, in rows of `width` units.
void ShapeWeights(const Recipe& recipe, Part part, double gain, int width, Random random,
                  std::span<double> units);

}  // namespace lockstep
