// The words and sizes of the binary and the unary operators' recipes.
#include <fmt/core.h>

#include "base/error.h"
#include "models/ops/binary.h"
#include "models/ops/decode.h"
#include "models/ops/infer.h"
#include "models/ops/size_limits.h"
#include "models/recipe/common_words.h"
#include "models/recipe/expand.h"
#include "models/recipe/kind.h"

namespace lockstep::words {
namespace {

constexpr bool MaySkip(int count) { return count >= 0 && count <= 1 << 20; }

bool MayBeConstant(R r) {
  return !r.binary.same &&
         SignatureOf(r.binary.constant == Side::kA ? r.binary.a : r.binary.b).empty();
}

bool MayBeInPlace(R r) {
  if (r.binary.in_place == r.binary.constant) return false;
  if (!SignatureOf(r.binary.a).empty() || !SignatureOf(r.binary.b).empty()) return false;
  if (r.binary.same) return r.binary.in_place == Side::kA;
  return BroadcastShapes(SizesOf(r.binary.a), SizesOf(r.binary.b)) ==
         SizesOf(r.binary.in_place == Side::kA ? r.binary.a : r.binary.b);
}

bool MayHaveChannels(R r) {
  const bool by_channel = OpOf(r.mode) == Op::kQuantize ? r.unary.from == From::kFloat32
                                                        : TypeSize(Info(r.mode).values) == 1;
  const auto axis = static_cast<size_t>(r.unary.channel_axis);
  return by_channel && axis < r.binary.a.size() && r.binary.a[axis].size > 1 &&
         !r.binary.a[axis].unknown;
}

From FromOf(C test) {
  const auto* found =
      std::ranges::find(kFromTypes, Has(test, 0) ? test.model.Input(0)->type : Type{});
  return found == std::end(kFromTypes) ? From{} : static_cast<From>(found - kFromTypes);
}

int ChannelAxisOf(C test) {
  const Tensor* tensor = PerChannelTensor(test.model);
  return tensor ? tensor->channel_axis : -1;
}

constexpr bool Converts(const OperatorRow& row) { return IsConversion(row.first_mode); }
constexpr WordCondition kInBinary = {nullptr, "an operator without weights"};

// clang-format off
constexpr RecipeWord
    kShapeOfA = Word<&BinaryWords::a, draws::Shapes>("a", kSize, kInBinary,
        [](C t) { return DimensionsOf(t, binary_input::kA); }),
    kSkipA = Word<&BinaryWords::skip_a>("skip_a", kOther,
        {nullptr, "an operator without weights, and 0 to 1048576", [](R r) { return MaySkip(r.binary.skip_a); }});

constexpr RecipeWord kBinaryWords[] = {
    kShapeOfA,
    Word<&BinaryWords::same, OneIn<16>>("same", kStructure, {nullptr, "a binary operator"},
        [](C t) { return Has(t, 0) && t.model.Input(0) == t.model.Input(1); }),
    Word<&BinaryWords::b>("b", kSize, {nullptr, "a binary operator without same", [](R r) { return !r.binary.same; }},
        [](C t) { return DimensionsOf(t, binary_input::kB); }),
    Word<&BinaryWords::constant, draws::RareSide>("const", kUse,
        {nullptr, "an operand of its own, without ?", MayBeConstant},
        [](C t) { return IsConstant(t, 0) ? Side::kA : IsConstant(t, 1) ? Side::kB : Side{}; }, "b"),
    Word<&BinaryWords::in_place, draws::RareSide>("in_place", kUse,
        {nullptr, "a binary operator's operand that is not constant, with the output's shape and no ?", MayBeInPlace},
        [](C t) { return t.in_place == kAbsent ? Side{} : t.in_place == 0 ? Side::kA : Side::kB; }, "a"),
    Word<&BinaryWords::pot_flag, OneIn<3>>("pot_flag", kUse,
        {nullptr, "add int16 or sub int16", [](R r) { return IsSum(r.mode) && Info(r.mode).name == "int16"; }},
        [](C t) { return t.model.options.pot_scale_int16 && ModeOf(t.model) && Info(*ModeOf(t.model)).name == "int16"; }),
    kSkipA,
    Word<&BinaryWords::skip_b>("skip_b", kOther,
        {nullptr, "a binary operator without same, and 0 to 1048576", [](R r) { return MaySkip(r.binary.skip_b) && !r.binary.same; }}),

    Word<&Recipe::shared, OneIn<12>>("shared", kUse,
        {nullptr, "two operands that are not constant",
         [](R r) { return !r.binary.same && r.binary.constant == Side::kNeither; }}),
    kActivation, kValuePattern, kScales, kZeros, kCalls, kMemory, kHost, kFileStyle, kInvalid, kSeed};

constexpr RecipeWord kUnaryWords[] = {
    kShapeOfA,
    Word<&UnaryWords::from, draws::AnyFrom>("from", kSetting,
        {[](const OperatorRow& row) { return row.op == Op::kQuantize; }, "quantize, and for int16 not to uint8",
         [](R r) { return r.unary.from != From::kInt16 || r.mode != LOCKSTEP_QUANTIZE_UINT8; }},
        [](C t) { return FromOf(t); }),
    Word<&UnaryWords::channel_axis, draws::ChannelAxis>("axis", kSize,
        {Converts, "quantize from float32 or an 8-bit dequantize, and a known size above 1 there", MayHaveChannels}),
    Implied(Word<&UnaryWords::channel_axis>("per_channel", kStructure, {Converts, "a conversion"},
        [](C t) { return ChannelAxisOf(t); }, "0")),
    Word<&BinaryWords::constant, draws::RareSide>("const", kUse,
        {nullptr, "the operand a, without ?", [](R r) { return r.binary.constant == Side::kA && MayBeConstant(r); }},
        [](C t) { return IsConstant(t, 0) ? Side::kA : Side{}; }, "a"),
    kSkipA, kValuePattern, kScales, kZeros, kCalls, kMemory, kHost, kFileStyle, kInvalid, kSeed};
// clang-format on

void CompleteShapes(Recipe& recipe, std::span<const std::string_view> given) {
  if (std::ranges::count(given, "a") == 0)
    throw InputError(
        fmt::format("{} needs a shape, such as a=2x3", OperatorOf(recipe.mode).short_name));
  if (std::ranges::count(given, "b") == 0 && HasOperandB(recipe)) recipe.binary.b = recipe.binary.a;
}

Measured MeasureShapes(const Recipe& recipe) {
  Dimensions a = recipe.binary.a, b = recipe.binary.same ? recipe.binary.a : recipe.binary.b;
  const size_t rank = std::max(a.size(), b.size());
  if (rank > kMaxRank) return {fmt::format("rank {} is past the limit of {}", rank, kMaxRank)};
  if (!BroadcastShapes(SizesOf(a), SizesOf(b))) {
    return {fmt::format("shapes {} and {} cannot be broadcast", ShapeText(SizesOf(a)),
                        ShapeText(SizesOf(b)))};
  }
  if (recipe.mode == LOCKSTEP_ADD_INT16_SHIFT && a != b)
    return {"add int16-shift cannot broadcast, so a and b must be equal"};
  double elements = 1;
  for (size_t axis = 0; axis < rank; ++axis) {
    const auto size = [&](Dimensions& of) {
      return FromRight(of, axis) ? LargestSize(*FromRight(of, axis)) : 1;
    };
    elements *= std::max(size(a), size(b));
  }
  return {.extent = {.values = elements}, .largest_tensor = elements};
}

bool IsUnusualElementwise(const Recipe& recipe) {
  return std::max(recipe.binary.a.size(), recipe.binary.b.size()) > 6 ||
         recipe.activation >= LOCKSTEP_TANH;
}

std::vector<SizeGroup> AxisGroups() {
  std::vector<SizeGroup> groups;
  for (size_t axis = kMaxRank; axis-- > 0;) {
    groups.emplace_back([axis](Recipe& r) {
      std::vector<int*> sizes;
      for (Dimension* dimension : {FromRight(r.binary.a, axis), FromRight(r.binary.b, axis)}) {
        if (dimension && dimension->size != 1) sizes.push_back(&dimension->size);
      }
      return sizes;
    });
  }
  return groups;
}

void Flatten(Recipe& recipe) {
  const int64_t count =
      ElementCount(*BroadcastShapes(SizesOf(recipe.binary.a), SizesOf(recipe.binary.b)));
  recipe.binary.a = recipe.binary.b = Known({static_cast<int32_t>(count)});
}

void DropAxis(Recipe& recipe, size_t axis) {
  if (std::max(recipe.binary.a.size(), recipe.binary.b.size()) == 1) return;
  for (Dimensions* shape : {&recipe.binary.a, &recipe.binary.b}) {
    if (axis < shape->size()) shape->erase(shape->end() - 1 - axis);
  }
}

void EqualRanks(Recipe& recipe) {
  const size_t rank = std::max<size_t>({recipe.binary.a.size(), recipe.binary.b.size(), 1});
  for (Dimensions* shape : {&recipe.binary.a, &recipe.binary.b}) {
    shape->insert(shape->begin(), rank - shape->size(), Dimension{});
  }
}

std::vector<Edit> ShapeEdits(const Recipe& recipe) {
  std::vector<Edit> edits = {Flatten};
  for (size_t axis = std::max(recipe.binary.a.size(), recipe.binary.b.size()); axis-- > 0;) {
    edits.emplace_back([axis](Recipe& edited) { DropAxis(edited, axis); });
  }
  edits.emplace_back(EqualRanks);
  return edits;
}

constexpr RecipeKind Elementwise(std::span<const RecipeWord> words, Case (*expand)(const Recipe&)) {
  return {.words = words,
          .complete = CompleteShapes,
          .measure = MeasureShapes,
          .expand = expand,
          .is_unusual = IsUnusualElementwise,
          .size_groups = AxisGroups,
          .take_smallest_sizes = [](Recipe& r) { r.binary.a = r.binary.b = Known({1}); },
          .shape_edits = ShapeEdits};
}

}  // namespace
}  // namespace lockstep::words

const lockstep::RecipeKind lockstep::kBinaryRecipes =
    words::Elementwise(words::kBinaryWords, ExpandBinary);
const lockstep::RecipeKind lockstep::kUnaryRecipes =
    words::Elementwise(words::kUnaryWords, ExpandUnary);
