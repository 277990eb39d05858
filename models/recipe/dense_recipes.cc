// The words and sizes of FULLY_CONNECTED's recipes.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "models/ops/decode.h"
#include "models/ops/dense.h"
#include "models/ops/size_limits.h"
#include "models/recipe/common_words.h"
#include "models/recipe/expand.h"
#include "models/recipe/kind.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep::words {
namespace {

using dense_input::kBias, dense_input::kW, dense_input::kX;

int WeightAxis(C test, size_t axis) {
  const Dimensions w = DimensionsOf(test, kW);
  return axis < w.size() ? w[axis].size : 1;
}

bool IsFolded(C test) {
  const Dimensions x = DimensionsOf(test, kX);
  return x.empty() || x.back().size != WeightAxis(test, 1);
}

Dimensions RowsOf(C test) {
  Dimensions x = DimensionsOf(test, kX);
  if (!IsFolded(test)) return {x.begin(), x.end() - 1};
  return Known({static_cast<int32_t>(ElementCount(SizesOf(x)) / std::max(WeightAxis(test, 1), 1))});
}

bool Is16x8(C test) { return ModeOf(test.model) == LOCKSTEP_FC_16X8; }

bool SumsIn32Bits(C test) {
  return test.model.options.quantized_bias_type == LOCKSTEP_INT32 ||
         (Has(test, kBias) && test.model.Input(kBias)->type == LOCKSTEP_INT32);
}

constexpr WordCondition kInDense = {nullptr, "fc"};

// clang-format off
constexpr RecipeWord kDenseWords[] = {
    Word<&DenseWords::rows, draws::DenseRows>("b", kSize, kInDense, [](C t) { return RowsOf(t); }),
    Word<&LayerWords::inputs, draws::Width>("i", kSize, kInDense, [](C t) { return WeightAxis(t, 1); }),
    Word<&LayerWords::cells, draws::Width>("c", kSize, kInDense, [](C t) { return WeightAxis(t, 0); }),
    Word<&DenseWords::keep_num_dims, OneIn<3>>("keep_num_dims", kStructure, kInDense,
        [](C t) { return t.model.options.keep_num_dims; }),
    Word<&DenseWords::folded, OneIn<4>>("folded", kStructure,
        {nullptr, "fc with an even i, without keep_num_dims",
         [](R r) { return r.layer.inputs % 2 == 0 && !r.dense.keep_num_dims; }},
        [](C t) { return IsFolded(t); }),
    Word<&DenseWords::per_channel, OneIn<2>>("per_channel", kStructure,
        {nullptr, "fc with int8 weights and c above 1; a conversion takes axis=N",
         [](R r) { return Info(r.mode).weights == LOCKSTEP_INT8 && r.layer.cells > 1; }},
        [](C t) { return PerChannelTensor(t.model) != nullptr; }),
    Word<&DenseWords::weight_zero, OneIn<6>>("weight_zero", kOddity,
        {nullptr, "fc int8 without per_channel",
         [](R r) { return r.mode == LOCKSTEP_FC_INT8 && !r.dense.per_channel; }},
        [](C t) { return ModeOf(t.model) == LOCKSTEP_FC_INT8 && t.model.Input(kW)->zero_point() != 0; }),
    Word<&DenseWords::no_bias, OneIn<3>>("no_bias", kStructure, kInDense, [](C t) { return !Has(t, kBias); }),
    Word<&DenseWords::inputs2, OneIn<4>>("inputs2", kStructure,
        {nullptr, "fc with no_bias", [](R r) { return r.dense.no_bias; }},
        [](C t) { return t.model.inputs.size() == 2; }),
    Word<&DenseWords::sum32, OneIn<3>>("sum32", kStructure,
        {nullptr, "fc 16x8", [](R r) { return r.mode == LOCKSTEP_FC_16X8; }},
        [](C t) { return Is16x8(t) && SumsIn32Bits(t); }),
    Word<&DenseWords::untyped, OneIn<3>>("untyped", kStructure,
        {nullptr, "fc 16x8, and with sum32 a bias",
         [](R r) { return r.mode == LOCKSTEP_FC_16X8 && !(r.dense.sum32 && r.dense.no_bias); }},
        [](C t) { return Is16x8(t) && t.model.options.quantized_bias_type == LOCKSTEP_FLOAT32; }),
    kFedWeights, kActivation, kValuePattern, kWeights, kScales, kZeros, kCalls, kMemory, kHost, kFileStyle, kInvalid, kSeed};
// clang-format on

Measured MeasureDense(const Recipe& recipe) {
  const double inputs = recipe.layer.inputs, outputs = recipe.layer.cells;
  if (inputs < 1 || outputs < 1) return {"i and c must be at least 1"};
  if (inputs > kMaxRowWidth)
    return {fmt::format("a width of {:.0f} is past the limit of {}", inputs, kMaxRowWidth)};
  if (recipe.dense.rows.size() + 1 + recipe.dense.folded > kMaxRank)
    return {fmt::format("the rank of x is past the limit of {}", kMaxRank)};
  double rows = 1;
  for (const Dimension& dimension : recipe.dense.rows) rows *= LargestSize(dimension);
  return {.extent = {inputs * outputs, rows * (inputs + outputs), rows * inputs * outputs},
          .largest_tensor = std::max(inputs * outputs, rows * std::max(inputs, outputs))};
}

std::vector<SizeGroup> DenseGroups() {
  using Sizes = std::vector<int*>;
  std::vector<SizeGroup> groups;
  for (size_t axis = kMaxRank - 1; axis-- > 0;) {
    groups.emplace_back([axis](Recipe& r) {
      Dimension* const dimension = FromRight(r.dense.rows, axis);
      return dimension ? Sizes{&dimension->size} : Sizes{};
    });
  }
  groups.emplace_back([](Recipe& r) { return Sizes{&r.layer.inputs}; });
  groups.emplace_back([](Recipe& r) { return Sizes{&r.layer.cells}; });
  return groups;
}

void TakeSmallestDense(Recipe& recipe) {
  recipe.dense.rows = Known({1});
  recipe.layer.inputs = 1 + recipe.dense.folded;
  recipe.layer.cells = 1 + recipe.dense.per_channel;
}

void RowsOnOneAxis(Recipe& recipe) {
  recipe.dense.rows = Known({static_cast<int32_t>(ElementCount(SizesOf(recipe.dense.rows)))});
}

}  // namespace
}  // namespace lockstep::words

const lockstep::RecipeKind lockstep::kDenseRecipes = {
    .words = words::kDenseWords,
    .complete = [](Recipe&, std::span<const std::string_view>) {},
    .measure = words::MeasureDense,
    .expand = ExpandDense,
    .is_unusual = [](const Recipe& recipe) { return recipe.activation >= LOCKSTEP_TANH; },
    .size_groups = words::DenseGroups,
    .take_smallest_sizes = words::TakeSmallestDense,
    .shape_edits = [](const Recipe&) { return std::vector<Edit>{words::RowsOnOneAxis}; }};
