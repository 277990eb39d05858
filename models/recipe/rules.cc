#include "models/recipe/rules.h"

#include <algorithm>

#include "models/recipe/kind.h"

namespace lockstep {

namespace {

bool FitsUnary(ScalePattern scales, Mode mode) {
  using enum ScalePattern;
  if (scales == kTypical || !IsQuantized(mode)) return scales == kTypical;
  if (scales == kCoarse) return IsActivation(mode);
  if (scales == kUnlike) return IsActivation(mode) && Info(mode).values != LOCKSTEP_INT16;
  if (scales == kExtreme) return IsConversion(mode);
  if (scales == kEqual) return OpOf(mode) == Op::kQuantize;
  return scales == kPot || scales == kNearPot || scales == kNarrow || scales == kWide;
}

}  // namespace

bool Fits(ValuePattern values, Mode mode) {
  using enum ValuePattern;
  const bool recurrent = IsRecurrent(mode), has_weights = !IsElementwise(mode);
  switch (values) {
    case kUniform:
    case kTies:
    case kExtremes:
    case kTiny:
    case kSpread:
      return true;
    case kNonFinite:
      return IsFloat(Info(mode).values) || OpOf(mode) == Op::kQuantize;
    case kBounds:
      return IsSum(mode) || mode == LOCKSTEP_MUL_FLOAT32;
    case kCancel:
      return IsSum(mode);
    case kSweep:
      return IsElementwise(mode);
    case kHalves:
      return Info(mode).numerics == Numerics::kPlainInteger;
    case kPlateau:
      return IsLstm(mode) && mode != LOCKSTEP_LSTM_16X8;
    case kCount:
    case kShut:
      return IsLstm(mode);
    case kMinus128:
      return has_weights && !IsFloat(Info(mode).weights) && mode != LOCKSTEP_FC_UINT8;
    case kSparse:
    case kRows:
    case kZero:
    case kAligned:
    case kStructured:
    case kPositive:
      return has_weights;
    case kHuge:
      return recurrent || (has_weights && IsQuantized(mode));
    default:
      return recurrent;
  }
}

bool Fits(WeightPattern weights, Mode mode) {
  return weights != WeightPattern::kFloat16 || Info(mode).numerics == Numerics::kFloat;
}

bool Fits(ScalePattern scales, Mode mode) {
  using enum ScalePattern;
  if (IsUnary(mode)) return FitsUnary(scales, mode);
  const bool shift = IsShiftPath(mode);
  switch (scales) {
    case kTypical:
      return true;
    case kExtreme:
      return IsQuantized(mode) || !IsBinary(mode);
    case kEqual:
      return (IsQuantized(mode) || IsHybrid(mode)) && !IsDense(mode);
    case kPot:
      return (IsQuantized(mode) && !shift) || IsHybrid(mode);
    case kNearPot:
    case kCoarse:
      return IsQuantized(mode);
    case kNarrow:
      return IsQuantized(mode) && !shift;
    case kDyadic:
      return (IsSum(mode) && IsQuantized(mode) && !shift) || mode == LOCKSTEP_LSTM_16X8;
    case kUnlike:
      return PartMode(mode) == LOCKSTEP_LSTM_INT8;
    case kFar:
      return shift;
    case kMultiples:
      return IsSum(mode) && IsQuantized(mode) && !shift;
    default:
      return IsBinary(mode) && IsQuantized(mode) && !shift;
  }
}

bool Fits(CallKind call, const Recipe& recipe) {
  if (IsGraph(recipe))
    return call == CallKind::kRun || (call == CallKind::kReset && KeepsState(recipe));
  switch (call) {
    case CallKind::kReset:
    case CallKind::kWarm:
    case CallKind::kQuiet:
      return HasState(OpOf(recipe.mode));
    case CallKind::kCell:
      return IsLstm(recipe.mode);
    case CallKind::kWeights:
      return recipe.layer.fed_weights;
    case CallKind::kResize:
      return !SignatureOf(recipe.binary.a).empty() || !SignatureOf(recipe.binary.b).empty() ||
             !SignatureOf(recipe.dense.rows).empty() || recipe.layer.steps.unknown;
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
