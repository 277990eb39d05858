// A graph's mode is a cell with an arithmetic. Reports, campaigns and certificates count by these
// as they do by the operators' modes, so their numbers follow those.
#pragma once

#include <algorithm>
#include <string>

#include "models/recipe/recipe.h"

namespace lockstep {

inline constexpr Mode kGraphArithmetics[] = {LOCKSTEP_FC_FLOAT, LOCKSTEP_FC_HYBRID_SYM,
                                             LOCKSTEP_FC_HYBRID_ASYM, LOCKSTEP_FC_INT8,
                                             LOCKSTEP_FC_16X8};
inline constexpr int kModesOfCell = std::size(kGraphArithmetics);
inline constexpr int kAllModeCount =
    kModeCount + kModesOfCell * static_cast<int>(GraphCell::kMotif);

inline int ModeNumber(const Recipe& recipe) {
  if (!IsGraph(recipe)) return recipe.mode;
  return kModeCount + (static_cast<int>(recipe.graph.cell) - 1) * kModesOfCell +
         static_cast<int>(std::ranges::find(kGraphArithmetics, recipe.mode) - kGraphArithmetics);
}

// With every default.
inline Recipe RecipeOfMode(int number) {
  if (number < kModeCount) return Recipe(kModes[number].mode);
  Recipe recipe(kGraphArithmetics[(number - kModeCount) % kModesOfCell]);
  recipe.graph.cell = static_cast<GraphCell>(1 + (number - kModeCount) / kModesOfCell);
  return recipe;
}

inline std::string_view CellName(const Recipe& recipe) {
  return kCellNames[static_cast<int>(recipe.graph.cell)];
}

// As selections: "add" and "add int8", or "graph gru" and "graph gru int8".
inline std::string FamilyOfMode(int number) {
  const Recipe recipe = RecipeOfMode(number);
  if (!IsGraph(recipe)) return std::string(OperatorOf(recipe.mode).name);
  return std::string(kGraphTrait).append(" ").append(CellName(recipe));
}
inline std::string NameOfMode(int number) {
  return FamilyOfMode(number).append(" ").append(Info(RecipeOfMode(number).mode).name);
}

}  // namespace lockstep
