#include "models/recipe/rules.h"

#include <algorithm>

#include "models/recipe/word_table.h"

namespace lockstep {

bool Fits(ValuePattern values, Mode mode) {
  using enum ValuePattern;
  const bool add = OpOf(mode) == Op::kAdd, recurrent = HasState(OpOf(mode));
  switch (values) {
    case kUniform:
    case kTies:
    case kExtremes:
    case kTiny:
    case kSpread:
      return true;
    case kNonFinite:
      return IsFloat(Info(mode).values);
    case kBounds:
    case kCancel:
    case kSweep:
      return add;
    case kHalves:
      return Info(mode).numerics == Numerics::kPlainInteger;
    case kPlateau:
      return FamilyOf(mode) == Family::kLstm && mode != LOCKSTEP_LSTM_16X8;
    case kCount:
      return FamilyOf(mode) == Family::kLstm;
    case kMinus128:
      return recurrent && !IsFloat(Info(mode).weights);
    default:
      return recurrent;
  }
}

bool Fits(WeightPattern weights, Mode mode) {
  return weights != WeightPattern::kFloat16 || Info(mode).numerics == Numerics::kFloat;
}

bool Fits(ScalePattern scales, Mode mode) {
  using enum ScalePattern;
  const bool add = OpOf(mode) == Op::kAdd;
  const bool shift = mode == LOCKSTEP_ADD_INT16_SHIFT;
  switch (scales) {
    case kTypical:
      return true;
    case kExtreme:
      return IsQuantized(mode) || HasState(OpOf(mode));
    case kEqual:
      return IsQuantized(mode) || IsHybrid(mode);
    case kPot:
      return (IsQuantized(mode) && !shift) || IsHybrid(mode);
    case kNearPot:
    case kCoarse:
      return IsQuantized(mode);
    case kNarrow:
      return IsQuantized(mode) && !shift;
    case kDyadic:
      return IsQuantized(mode) && !shift && PartMode(mode) != LOCKSTEP_LSTM_INT8;
    case kUnlike:
      return PartMode(mode) == LOCKSTEP_LSTM_INT8;
    case kFar:
      return shift;
    default:
      return add && IsQuantized(mode) && !shift;
  }
}

bool Fits(CallKind call, const Recipe& recipe) {
  switch (call) {
    case CallKind::kReset:
    case CallKind::kWarm:
    case CallKind::kQuiet:
      return HasState(OpOf(recipe.mode));
    case CallKind::kWeights:
      return recipe.fed_weights;
    case CallKind::kResize:
      return !SignatureOf(recipe.a).empty() || !SignatureOf(recipe.b).empty() ||
             recipe.steps.unknown;
    default:
      return true;
  }
}

bool IsUnusual(const Recipe& recipe) {
  using enum ScalePattern;
  const bool odd_scales = recipe.scales == kNearPot || recipe.scales == kExtreme ||
                          recipe.scales == kNarrow || recipe.scales == kDyadic ||
                          recipe.scales == kFar || recipe.scales == kCoarse ||
                          recipe.scales == kUnlike;
  if (odd_scales || recipe.values == ValuePattern::kMinus128) return true;
  for (const RecipeWord& word : RecipeWords()) {
    if (word.kind == WordKind::kOddity && !word.IsDefault(recipe)) return true;
  }
  switch (FamilyOf(recipe.mode)) {
    case Family::kAdd:
      return std::max(recipe.a.size(), recipe.b.size()) > 6 || recipe.activation >= LOCKSTEP_TANH;
    case Family::kRnn:
      return recipe.activation == LOCKSTEP_SIGN_BIT;
    case Family::kLstm:
      return recipe.activation != LOCKSTEP_TANH;
  }
}

}  // namespace lockstep
