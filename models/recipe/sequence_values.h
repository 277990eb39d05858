// The value patterns of RNN and LSTM recipes.
#pragma once

#include "base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

enum class Role : uint8_t {
  kX,
  kH,
  kC,
  kW,
  kR,
  kPeephole,
  kBias,
  kNorm,
  kProjection,
  kProjectionBias,
};

// A tensor's place in the equations. The RNN's only gate counts as the cell gate.
struct Part {
  Role role;
  int gate = LOCKSTEP_CELL_GATE;
};

constexpr bool IsMatrix(Role role) {
  return role == Role::kW || role == Role::kR || role == Role::kProjection;
}

// The real value that a unit of 1 stands for. Ordinary gains put a gate's argument near ±1.
double Gain(const Recipe& recipe, Part part, Random random);

// One row of the tensor, in units that mostly lie in [-1, 1]. A vector has one per row.
void FillUnits(const Recipe& recipe, Part part, int row, Random tensor, std::span<double> units);

}  // namespace lockstep
