// Which of a recipe's options go together.
#pragma once

#include "models/recipe/recipe_sizes.h"
#include "models/recipe/spelling.h"

namespace lockstep {

bool Fits(ValuePattern values, Mode mode);
bool Fits(WeightPattern weights, Mode mode);
bool Fits(ScalePattern scales, Mode mode);
bool Fits(CallKind call, const Recipe& recipe);

// Only the sequence LSTM ignores layer norm weights that lack L_f.
inline bool HasRoomForIgnoredNorm(const Recipe& recipe) {
  return OpOf(recipe.mode) == Op::kLstm && !recipe.layer.layer_norm && !recipe.layer.inputs20;
}

inline bool HasOperandB(const Recipe& recipe) {
  return IsBinary(recipe.mode) && !recipe.binary.same;
}

// Of a graph, from one call to the next.
inline bool KeepsState(const Recipe& recipe) {
  return recipe.graph.cell != GraphCell::kMotif && recipe.graph.state != StateForm::kZero;
}

// Legal, but no converter would write it.
bool IsUnusual(const Recipe& recipe);

// The patterns that the mode has.
template <typename Pattern>
std::vector<Pattern> PatternsOf(Mode mode) {
  std::vector<Pattern> patterns;
  for (size_t index = 0; index < spelling::NamesOf(Pattern()).size(); ++index) {
    if (Fits(static_cast<Pattern>(index), mode)) patterns.push_back(static_cast<Pattern>(index));
  }
  return patterns;
}

}  // namespace lockstep
