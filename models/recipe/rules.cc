#include "models/recipe/rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/ops/infer.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

bool HasUnknown(const Dimensions& dimensions) {
  return std::ranges::any_of(dimensions, &Dimension::unknown);
}

// A resize adds at most 3 to a size.
double LargestSize(Dimension dimension) { return dimension.size + (dimension.unknown ? 3.0 : 0); }

std::string LimitProblem(const Recipe& recipe, double largest_tensor, double products) {
  const double calls = static_cast<double>(recipe.calls.size());
  if (largest_tensor > kMaxTensorElements) {
    return fmt::format("a tensor would have {:.0f} elements; the limit is {}", largest_tensor,
                       kMaxTensorElements);
  }
  if (3 * largest_tensor * calls > kMaxCaseElements) {
    return fmt::format("the calls would hold about {:.0f} elements; the limit is {}",
                       3 * largest_tensor * calls, kMaxCaseElements);
  }
  if (products * calls > kMaxCaseProducts) {
    return fmt::format("the calls would take {:.0f} multiplications; the limit is {}",
                       products * calls, kMaxCaseProducts);
  }
  return "";
}

std::string AddSizeProblem(const Recipe& recipe) {
  const Dimensions& a = recipe.a;
  const Dimensions& b = recipe.same ? recipe.a : recipe.b;
  const size_t rank = std::max(a.size(), b.size());
  if (rank > kMaxRank) return fmt::format("rank {} is past the limit of {}", rank, kMaxRank);
  if (!BroadcastShapes(SizesOf(a), SizesOf(b))) {
    return fmt::format("shapes {} and {} cannot be broadcast", ShapeText(SizesOf(a)),
                       ShapeText(SizesOf(b)));
  }
  if (recipe.mode == LOCKSTEP_ADD_INT16_SHIFT && a != b) {
    return "int16-shift cannot broadcast, so a and b must be equal";
  }
  double elements = 1;  // of the output, as if no dimension were 0
  for (size_t from_right = 1; from_right <= rank; ++from_right) {
    const auto size = [&](const Dimensions& of) {
      return from_right <= of.size() ? LargestSize(of[of.size() - from_right]) : 1;
    };
    elements *= std::max({size(a), size(b), 1.0});
  }
  return LimitProblem(recipe, elements, 0);
}

std::string SequenceSizeProblem(const Recipe& recipe) {
  if (recipe.inputs < 1 || recipe.cells < 1) return "i and c must be at least 1";
  const double outputs = recipe.outputs > 0 ? recipe.outputs : recipe.cells;
  const double widest = std::max<double>({1.0 * recipe.inputs, 1.0 * recipe.cells, outputs});
  if (widest > kMaxRowWidth) {
    return fmt::format("a width of {:.0f} is past the limit of {}", widest, kMaxRowWidth);
  }
  const double rows = std::max(recipe.batch.size, 1) * std::max(LargestSize(recipe.steps), 1.0);
  const double gates = OpOf(recipe.mode) == Op::kLstm ? 4 : 1;
  const double weights = recipe.cells * (gates * (recipe.inputs + outputs) + recipe.outputs);
  return LimitProblem(recipe, std::max(rows * widest, weights), rows * weights);
}

}  // namespace

bool Fits(ValuePattern values, Mode mode) {
  using enum ValuePattern;
  const bool add = OpOf(mode) == Op::kAdd;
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
      return OpOf(mode) == Op::kLstm && mode != LOCKSTEP_LSTM_16X8;
    case kMinus128:
      return !add && !IsFloat(Info(mode).weights);
    default:
      return !add;
  }
}

bool Fits(ScalePattern scales, Mode mode) {
  using enum ScalePattern;
  const bool add = OpOf(mode) == Op::kAdd;
  const bool shift = mode == LOCKSTEP_ADD_INT16_SHIFT;
  switch (scales) {
    case kTypical:
      return true;
    case kExtreme:
      return IsQuantized(mode) || !add;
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
      return IsQuantized(mode) && !shift && mode != LOCKSTEP_LSTM_INT8;
    case kUnlike:
      return mode == LOCKSTEP_LSTM_INT8;
    case kFar:
      return shift;
    default:
      return add && IsQuantized(mode) && !shift;
  }
}

bool Fits(CallKind call, const Recipe& recipe) {
  const bool add = OpOf(recipe.mode) == Op::kAdd;
  switch (call) {
    case CallKind::kReset:
    case CallKind::kWarm:
      return !add;
    case CallKind::kWeights:
      return recipe.fed_weights;
    case CallKind::kResize:
      return add ? HasUnknown(recipe.a) || HasUnknown(recipe.b) : recipe.steps.unknown;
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
  switch (OpOf(recipe.mode)) {
    case Op::kAdd:
      return std::max(recipe.a.size(), recipe.b.size()) > 6 || recipe.activation >= LOCKSTEP_TANH;
    case Op::kRnn:
      return recipe.activation == LOCKSTEP_SIGN_BIT;
    default:
      return recipe.activation != LOCKSTEP_TANH || recipe.half_diagonal || recipe.ignored_inputs ||
             recipe.flat_state;
  }
}

Shape SizesOf(const Dimensions& dimensions) {
  Shape shape;
  for (const Dimension& dimension : dimensions) shape.push_back(dimension.size);
  return shape;
}

Shape SignatureOf(const Dimensions& dimensions) {
  if (!HasUnknown(dimensions)) return {};
  Shape shape;
  for (const auto& [size, unknown] : dimensions) shape.push_back(unknown ? kUnknown : size);
  return shape;
}

Dimensions Known(const Shape& shape) {
  Dimensions dimensions;
  for (const int32_t size : shape) dimensions.push_back({size});
  return dimensions;
}

std::string SizeProblem(const Recipe& recipe) {
  if (recipe.calls.empty() || recipe.calls.size() > kMaxCalls) {
    return fmt::format("there must be 1 to {} calls", kMaxCalls);
  }
  return OpOf(recipe.mode) == Op::kAdd ? AddSizeProblem(recipe) : SequenceSizeProblem(recipe);
}

}  // namespace lockstep
