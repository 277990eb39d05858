#include "models/recipe/word_table.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "models/ops/add.h"
#include "models/ops/infer.h"
#include "models/ops/lstm.h"
#include "models/recipe/defects.h"
#include "models/recipe/draws.h"
#include "models/recipe/rules.h"
#include "models/recipe/spelling.h"

namespace lockstep {
namespace {

using enum WordKind;
using R = const Recipe&;
using C = const Case&;
namespace lstm = lstm_input;

int Level(auto choice) { return static_cast<int>(choice); }
int Level(float clip) { return clip > 0; }
int Level(int size) { return size < 0 ? -size : std::bit_width<unsigned>(size) / 2; }
int Level(Dimension dimension) { return dimension.size > 1; }
int Level(const Dimensions& shape) { return (shape.size() > 1) + (shape.size() > 4); }
int Level(const std::string& /*defect*/) { return 0; }
// Only the rarest kind of call counts, or long lists of calls would always seem new.
int Level(const std::vector<CallKind>& calls) { return Level(std::ranges::max(calls)); }

// `draw` returns the member's value, or sets the recipe itself. `Shown` returns it from a case.
template <auto member, auto draw = nullptr, typename Shown = std::nullptr_t>
constexpr RecipeWord Word(std::string_view name, WordKind kind, WordCondition condition, Shown = {},
                          std::string_view example = "") {
  RecipeWord word = {
      .name = name,
      .kind = kind,
      .condition = condition,
      .example = example,
      .read = [](std::string_view text, Recipe& r) { spelling::Read(text, r.*member); },
      .value_text = [](R r) { return spelling::Text(r.*member); },
      .equal = [](R left, R right) { return left.*member == right.*member; },
      .copy = [](R from, Recipe& to) { to.*member = from.*member; },
      .level = [](R r) { return Level(r.*member); }};
  if constexpr (std::is_invocable_v<decltype(draw), const Chooser&>) {
    word.draw = [](Recipe& r, const Chooser& choose) { r.*member = draw(choose); };
  } else {
    word.draw = draw;
  }
  if constexpr (!std::is_null_pointer_v<Shown>)
    word.take = [](C test, Recipe& r) { r.*member = Shown()(test); };
  return word;
}

constexpr RecipeWord Implied(RecipeWord word) {
  word.spelled = false;

  return word;
}

template <int count>
bool OneIn(const Chooser& choose) {
  return choose.OneIn(count);
}

constexpr unsigned kAdd = 1 << static_cast<int>(Op::kAdd), kRnn = 1 << static_cast<int>(Op::kRnn),
                   kLstm = 1 << static_cast<int>(Op::kLstm), kAll = ~0u;

constexpr bool Not16x8(R r) { return r.mode != LOCKSTEP_LSTM_16X8; }
constexpr bool MayBeDiagonal(R r) {
  return !IsQuantized(r.mode) && (r.outputs == 0 || r.outputs == r.cells);
}
constexpr bool MaySkip(int count) { return count >= 0 && count <= 1 << 20; }

bool MayBeConstant(R r) {
  return !r.same && SignatureOf(r.constant == Side::kA ? r.a : r.b).empty();
}

bool MayBeInPlace(R r) {
  if (r.in_place == r.constant) return false;
  if (!SignatureOf(r.a).empty() || !SignatureOf(r.b).empty()) return false;
  if (r.same) return r.in_place == Side::kA;
  return BroadcastShapes(SizesOf(r.a), SizesOf(r.b)) == SizesOf(r.in_place == Side::kA ? r.a : r.b);
}

bool CallsFit(R r) {
  return std::ranges::all_of(r.calls, [&](CallKind call) { return Fits(call, r); });
}

bool Has(C test, int position) { return test.model.Input(position) != nullptr; }
bool IsConstant(C test, int position) {
  return Has(test, position) && test.model.Input(position)->data;
}

Dimensions DimensionsOf(C test, int position) {
  if (!Has(test, position)) return {};
  const Tensor& tensor = *test.model.Input(position);
  Dimensions dimensions = Known(tensor.shape);
  for (size_t axis = 0; axis < std::min(tensor.signature.size(), dimensions.size()); ++axis) {
    dimensions[axis].unknown = tensor.signature[axis] == kUnknown;
  }
  return dimensions;
}

Dimension AxisOf(C test, int position, size_t axis) {
  const Dimensions dimensions = DimensionsOf(test, position);
  return axis < dimensions.size() ? dimensions[axis] : Dimension();
}

size_t RankOf(C test, int position) {
  return Has(test, position) ? test.model.Input(position)->shape.size() : 0;
}

int Diagonals(C test) {
  return static_cast<int>(
      std::ranges::count_if(lstm::kR, [&](int r) { return RankOf(test, r) == 1; }));
}

bool HasIgnoredInputs(C test) {
  const bool norm =
      std::ranges::any_of(lstm::kNorm, [&](int position) { return Has(test, position); });
  return (norm && !Has(test, lstm::kNorm[LOCKSTEP_FORGET_GATE])) ||
         (!Has(test, lstm::kW[0]) && Has(test, lstm::kPeephole[0]));
}

int CellExponent(C test) {
  const Tensor* c = test.model.Input(lstm::kC);
  const bool scaled = c && c->type == LOCKSTEP_INT16 && c->scale() > 0;
  return scaled ? static_cast<int>(std::lround(std::log2(c->scale()))) : Recipe().cell_exponent;
}

constexpr WordCondition kAny = {kAll, ""}, kInAdd = {kAdd, "ADD"},
                        kInSequence = {kRnn | kLstm, "an RNN or an LSTM"},
                        kInLstm = {kLstm, "an LSTM"},
                        kInFullLstm = {kLstm, "an LSTM other than 16x8", Not16x8};

// The member and how it is drawn; its name, its kind and where it fits; how a case shows it.
// clang-format off
constexpr RecipeWord kWords[] = {
    Word<&Recipe::a, draws::Shapes>("a", kSize, kInAdd,
        [](C t) { return DimensionsOf(t, add_input::kA); }),
    Word<&Recipe::same, OneIn<16>>("same", kStructure, kInAdd,
        [](C t) { return Has(t, 0) && t.model.Input(0) == t.model.Input(1); }),
    Word<&Recipe::b>("b", kSize, {kAdd, "ADD without same", [](R r) { return !r.same; }},
        [](C t) { return DimensionsOf(t, add_input::kB); }),
    Word<&Recipe::constant, draws::RareSide>("const", kUse,
        {kAdd, "an ADD operand of its own, without ?", MayBeConstant},
        [](C t) { return IsConstant(t, 0) ? Side::kA : IsConstant(t, 1) ? Side::kB : Side{}; }, "b"),
    Word<&Recipe::in_place, draws::RareSide>("in_place", kUse,
        {kAdd, "an ADD operand that is not constant, with the output's shape and no ?", MayBeInPlace},
        [](C t) { return t.in_place == kAbsent ? Side{} : t.in_place == 0 ? Side::kA : Side::kB; }, "a"),
    Word<&Recipe::pot_flag, OneIn<3>>("pot_flag", kUse,
        {kAdd, "add int16", [](R r) { return r.mode == LOCKSTEP_ADD_INT16; }},
        [](C t) { return t.model.options.pot_scale_int16 && ModeOf(t.model) == LOCKSTEP_ADD_INT16; }),
    Word<&Recipe::skip_a>("skip_a", kOther,
        {kAdd, "ADD, and 0 to 1048576", [](R r) { return MaySkip(r.skip_a); }}),
    Word<&Recipe::skip_b>("skip_b", kOther,
        {kAdd, "ADD without same, and 0 to 1048576", [](R r) { return MaySkip(r.skip_b) && !r.same; }}),

    Word<&Recipe::batch, draws::Batch>("b", kSize, kInSequence,
        [](C t) { return AxisOf(t, 0, t.model.options.time_major); }),
    Word<&Recipe::steps, draws::Steps>("t", kSize, kInSequence,
        [](C t) { return AxisOf(t, 0, !t.model.options.time_major); }),
    Word<&Recipe::inputs, draws::Width>("i", kSize, kInSequence),
    Word<&Recipe::cells, draws::Width>("c", kSize, kInSequence),
    Word<&Recipe::outputs, draws::Outputs>("o", kSize,
        {kLstm, "an LSTM other than 16x8, and a size of at least 1",
         [](R r) { return Not16x8(r) && r.outputs > 0; }}),
    Word<&Recipe::time_major, OneIn<2>>("time_major", kStructure, kInSequence,
        [](C t) { return t.model.options.time_major; }),
    Word<&Recipe::cifg, OneIn<3>>("cifg", kStructure, kInFullLstm,
        [](C t) { return !Has(t, lstm::kW[LOCKSTEP_INPUT_GATE]); }),
    Word<&Recipe::peephole, OneIn<2>>("peephole", kStructure, kInFullLstm,
        [](C t) { return Has(t, lstm::kPeephole[LOCKSTEP_FORGET_GATE]); }),
    Implied(Word<&Recipe::outputs>("projection", kStructure, kInFullLstm,
        [](C t) { return Has(t, lstm::kProjection) ? AxisOf(t, lstm::kProjection, 0).size : 0; }, "5")),
    Word<&Recipe::proj_bias, OneIn<2>>("proj_bias", kStructure,
        {kLstm, "a projection (o=N)", [](R r) { return r.outputs > 0; }},
        [](C t) { return Has(t, lstm::kProjectionBias); }),
    Word<&Recipe::layer_norm, OneIn<3>>("layer_norm", kStructure, kInFullLstm,
        [](C t) { return Has(t, lstm::kNorm[LOCKSTEP_FORGET_GATE]); }),
    Word<&Recipe::diagonal, OneIn<8>>("diagonal", kStructure,
        {kLstm, "a float or hybrid LSTM with o equal to c", MayBeDiagonal},
        [](C t) { return Diagonals(t) > 0; }),
    Word<&Recipe::half_diagonal, OneIn<16>>("half_diagonal", kOddity,
        {kLstm, "a float or hybrid LSTM with o equal to c, without diagonal",
         [](R r) { return MayBeDiagonal(r) && !r.diagonal; }},
        [](C t) { return Diagonals(t) > 0 && Diagonals(t) < 3 + Has(t, lstm::kW[0]); }),
    Word<&Recipe::inputs20, OneIn<6>>("inputs20", kStructure,
        {kLstm, "an LSTM other than 16x8, without layer_norm",
         [](R r) { return Not16x8(r) && !r.layer_norm; }},
        [](C t) { return t.model.inputs.size() == lstm::kShortCount; }),
    Word<&Recipe::ignored_inputs, OneIn<12>>("ignored_inputs", kOddity,
        {kLstm, "an LSTM with cifg and peephole, or with neither layer_norm nor inputs20",
         [](R r) { return Not16x8(r) && ((r.cifg && r.peephole) || (!r.layer_norm && !r.inputs20)); }},
        [](C t) { return HasIgnoredInputs(t); }),
    Word<&Recipe::flat_state, OneIn<12>>("flat_state", kOddity, kInFullLstm,
        [](C t) { return RankOf(t, lstm::kH) != 2 || RankOf(t, lstm::kC) != 2; }),
    Word<&Recipe::fed_weights, OneIn<6>>("fed_weights", kUse, kInSequence,
        [](C t) { return t.model.FedTensors().size() > (IsConstant(t, 0) ? 0 : 1); }),
    Word<&Recipe::activation, draws::AnyActivation>("act", kSetting,
        {kAll, "a mode other than 16x8", [](R r) { return Not16x8(r) || r.activation == LOCKSTEP_TANH; }},
        [](C t) { return t.model.options.activation; }),
    Word<&Recipe::cell_clip, draws::Clip>("cell_clip", kStructure, kInLstm,
        [](C t) { return t.model.options.cell_clip; }, "0.8"),
    Word<&Recipe::proj_clip, draws::Clip>("proj_clip", kStructure, kInLstm,
        [](C t) { return t.model.options.proj_clip; }, "0.3"),
    Word<&Recipe::cell_exponent, draws::CellExponent>("cell_scale", kSetting,
        {kLstm, "an integer LSTM, and a power of two from -15 to -9",
         [](R r) { return IsQuantized(r.mode) && r.cell_exponent >= -15 && r.cell_exponent <= -9; }},
        [](C t) { return CellExponent(t); }),

    Word<&Recipe::values, draws::Values>("values", kValues,
        {kAll, "another mode", [](R r) { return Fits(r.values, r.mode); }}),
    Word<&Recipe::scales, draws::Scales>("scales", kValues,
        {kAll, "another mode", [](R r) { return Fits(r.scales, r.mode); }}),
    Word<&Recipe::zeros, draws::Zeros>("zeros", kValues,
        {kAll, "an 8-bit quantized mode",
         [](R r) { return IsQuantized(r.mode) && TypeSize(Info(r.mode).values) == 1; }}),
    Word<&Recipe::calls, draws::Calls>("calls", kValues,
        {kAll, "a state for reset and warm, fed_weights for weights, and a ? (in t, for a sequence) "
               "for resize", CallsFit}),
    Word<&Recipe::memory, draws::Memory>("memory", kSetting, kAny, [](C t) { return t.placement; }),
    Word<&Recipe::invalid>("invalid", kOther,
        {kAll, "a defect of this mode, listed in docs/recipes.md", DefectFits}),
    Word<&Recipe::seed>("seed", kOther, kAny),
};
// clang-format on

}  // namespace

bool RecipeWord::IsDefault(const Recipe& recipe) const {
  // Made once, since a suite asks this millions of times.
  static const auto defaults = [] {
    std::vector<Recipe> by_mode;
    for (const ModeInfo& info : kModes) by_mode.emplace_back(info.mode);
    return by_mode;
  }();
  return equal(recipe, defaults[recipe.mode]);
}

std::string RecipeWord::Text(const Recipe& recipe) const {
  const std::string value = spelled ? value_text(recipe) : "";
  return std::string(name) + (value.empty() ? "" : "=" + value);
}

std::span<const RecipeWord> RecipeWords() { return kWords; }

Recipe OptionsOf(const Case& test) {
  const Op op = test.model.op;
  Recipe recipe(ModeOf(test.model).value_or(std::ranges::find(kModes, op, &ModeInfo::op)->mode));
  for (const RecipeWord& word : kWords) {
    if (word.take && word.IsOf(op)) word.take(test, recipe);
  }
  return recipe;
}

}  // namespace lockstep
