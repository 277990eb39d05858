#include "models/recipe/rules.h"

#include <algorithm>

#include "models/recipe/kind.h"

namespace lockstep {

bool Fits(ValuePattern values, Mode mode) {
  using enum ValuePattern;
  const bool add = IsBinary(mode), recurrent = HasState(OpOf(mode));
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
      return IsLstm(mode) && mode != LOCKSTEP_LSTM_16X8;
    case kCount:
      return IsLstm(mode);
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
  const bool add = IsBinary(mode);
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
      return recipe.layer.fed_weights;
    case CallKind::kResize:
      return !SignatureOf(recipe.binary.a).empty() || !SignatureOf(recipe.binary.b).empty() ||
             recipe.layer.steps.unknown;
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
  for (const RecipeWord& word : KindOf(recipe).words) {
    if (word.kind == WordKind::kOddity && !word.IsDefault(recipe)) return true;
  }
  return KindOf(recipe).is_unusual(recipe);
}

}  // namespace lockstep
