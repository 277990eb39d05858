#include "models/recipe/word_table.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "models/ops/add.h"
#include "models/ops/infer.h"
#include "models/ops/sequence.h"
#include "models/recipe/defects.h"
#include "models/recipe/draws.h"
#include "models/recipe/rules.h"
#include "models/recipe/spelling.h"

namespace lockstep {
namespace {

using enum WordKind;
using R = const Recipe&;
using C = const Case&;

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

constexpr unsigned Bit(Op op) { return 1u << static_cast<int>(op); }

constexpr unsigned kAdd = Bit(Op::kAdd), kAll = ~0u, kRecurrent = ~kAdd;
constexpr unsigned kSequences = kRecurrent & ~(Bit(Op::kRnnStep) | Bit(Op::kLstmStep));
constexpr unsigned kBidirectional = Bit(Op::kBirnn) | Bit(Op::kBilstm);
constexpr unsigned kOneWayLstm = Bit(Op::kLstm) | Bit(Op::kLstmStep);
constexpr unsigned kLstm = kOneWayLstm | Bit(Op::kBilstm);

constexpr bool Not16x8(R r) { return r.mode != LOCKSTEP_LSTM_16X8; }
constexpr bool SuitsDiagonal(R r) {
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

bool MayShare(R r) {
  if (OpOf(r.mode) != Op::kAdd) return !r.fed_weights;
  return !r.same && r.constant == Side::kNeither;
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

std::span<const CellInputs> Cells(C test) { return Info(test.model.op).cells; }

// Of the forward cell (0) or the backward one.
int CellCount(C test, size_t direction) {
  const CellInputs& cell = Cells(test)[direction];
  return AxisOf(test, cell.w[cell.sure_gate], 0).size;
}

using CellTest = bool (*)(C, const CellInputs&);

bool IsCoupled(C test, const CellInputs& cell) { return !Has(test, cell.w[LOCKSTEP_INPUT_GATE]); }
bool Peeps(C test, const CellInputs& cell) {
  return Has(test, cell.peephole[LOCKSTEP_FORGET_GATE]);
}
bool Projects(C test, const CellInputs& cell) { return Has(test, cell.projection); }
bool HasProjectionBias(C test, const CellInputs& cell) { return Has(test, cell.projection_bias); }
bool HasFlatState(C test, const CellInputs& cell) {
  return RankOf(test, cell.h) != 2 || RankOf(test, cell.c) != 2;
}

bool InAnyCell(C test, CellTest holds) {
  return std::ranges::any_of(Cells(test),
                             [&](const CellInputs& cell) { return holds(test, cell); });
}

Directions Where(C test, CellTest holds) {
  const bool forward = holds(test, Cells(test)[0]), backward = holds(test, Cells(test)[1]);
  return forward == backward ? Directions::kBoth
         : forward           ? Directions::kForward
                             : Directions::kBackward;
}

int ProjectedOutputs(C test) {
  for (const CellInputs& cell : Cells(test)) {
    if (Projects(test, cell)) return AxisOf(test, cell.projection, 0).size;
  }
  return 0;
}

int AuxInputs(C test) {
  return HasAuxWeights(test.model) ? AxisOf(test, Info(test.model.op).aux, 2).size : 0;
}

int Diagonals(C test) {
  return static_cast<int>(
      std::ranges::count_if(Cells(test)[0].r, [&](int r) { return RankOf(test, r) == 1; }));
}

bool HasIgnoredInputs(C test) {
  const CellInputs& cell = Cells(test)[0];
  const bool norm =
      std::ranges::any_of(cell.norm, [&](int position) { return Has(test, position); });
  return (norm && !Has(test, cell.norm[LOCKSTEP_FORGET_GATE])) ||
         (IsCoupled(test, cell) && Has(test, cell.peephole[0]));
}

bool HasFedWeights(C test) {
  return std::ranges::any_of(PositionsOf(test.model.op, InputRole::kWeight), [&](int position) {
    return Has(test, position) && !IsConstant(test, position);
  });
}

int CellExponent(C test) {
  const Tensor* c = test.model.Input(Cells(test)[0].c);
  const bool scaled = c && c->type == LOCKSTEP_INT16 && c->scale() > 0;
  return scaled ? static_cast<int>(std::lround(std::log2(c->scale()))) : Recipe().cell_exponent;
}

constexpr WordCondition kAny = {kAll, ""}, kInAdd = {kAdd, "ADD"},
                        kInRecurrent = {kRecurrent, "an RNN or an LSTM"},
                        kInSequence = {kSequences, "an RNN or an LSTM that is not single-step"},
                        kInBidirectional = {kBidirectional, "birnn or bilstm"},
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

    Word<&Recipe::batch, draws::Batch>("b", kSize, kInRecurrent,
        [](C t) { return AxisOf(t, 0, t.model.options.time_major); }),
    Word<&Recipe::steps, draws::Steps>("t", kSize, kInSequence,
        [](C t) { return AxisOf(t, 0, !t.model.options.time_major); }),
    Word<&Recipe::inputs, draws::Width>("i", kSize, kInRecurrent),
    Word<&Recipe::cells, draws::Width>("c", kSize, kInRecurrent,
        [](C t) { return CellCount(t, 0); }),
    Word<&Recipe::outputs, draws::Outputs>("o", kSize,
        {kLstm, "an LSTM other than 16x8, and a size of at least 1",
         [](R r) { return Not16x8(r) && r.outputs > 0; }}),
    Word<&Recipe::backward_cells, draws::RareWidth>("bw_c", kSize,
        {Bit(Op::kBirnn), "birnn, and a size of at least 1 that is not c",
         [](R r) { return r.backward_cells > 0 && r.backward_cells != r.cells; }}),
    Implied(Word<&Recipe::backward_cells>("unequal_cells", kStructure, {Bit(Op::kBirnn), "birnn"},
        [](C t) { return CellCount(t, 1) == CellCount(t, 0) ? 0 : CellCount(t, 1); }, "13")),
    Word<&Recipe::merge_outputs, OneIn<2>>("merge_outputs", kStructure, kInBidirectional,
        [](C t) { return t.model.options.merge_outputs; }),
    Word<&Recipe::aux, OneIn<2>>("aux", kStructure, kInBidirectional,
        [](C t) { return Has(t, Info(t.model.op).aux); }),
    Word<&Recipe::aux_inputs, draws::AuxInputs>("aux_i", kSize,
        {kBidirectional, "aux, and a size of at least 1", [](R r) { return r.aux && r.aux_inputs > 0; }}),
    Implied(Word<&Recipe::aux_inputs>("aux_weights", kStructure, kInBidirectional,
        [](C t) { return AuxInputs(t); }, "3")),
    Word<&Recipe::time_major, OneIn<2>>("time_major", kStructure, kInSequence,
        [](C t) { return t.model.options.time_major; }),
    Word<&Recipe::cifg, OneIn<3>>("cifg", kStructure, kInFullLstm,
        [](C t) { return InAnyCell(t, IsCoupled); }),
    Word<&Recipe::cifg_only, draws::RareDirection>("cifg_only", kStructure,
        {Bit(Op::kBilstm), "bilstm with cifg", [](R r) { return r.cifg; }},
        [](C t) { return Where(t, IsCoupled); }, "bw"),
    Word<&Recipe::peephole, OneIn<2>>("peephole", kStructure, kInFullLstm,
        [](C t) { return InAnyCell(t, Peeps); }),
    Word<&Recipe::peephole_only, draws::RareDirection>("peephole_only", kStructure,
        {Bit(Op::kBilstm), "bilstm with peephole", [](R r) { return r.peephole; }},
        [](C t) { return Where(t, Peeps); }, "bw"),
    Implied(Word<&Recipe::outputs>("projection", kStructure, kInFullLstm,
        [](C t) { return ProjectedOutputs(t); }, "5")),
    Word<&Recipe::projection_only, draws::RareDirection>("projection_only", kStructure,
        {Bit(Op::kBilstm), "bilstm with o equal to c", [](R r) { return r.outputs == r.cells; }},
        [](C t) { return Where(t, Projects); }, "bw"),
    Word<&Recipe::proj_bias, OneIn<2>>("proj_bias", kStructure,
        {kLstm, "a projection (o=N)", [](R r) { return r.outputs > 0; }},
        [](C t) { return InAnyCell(t, HasProjectionBias); }),
    Word<&Recipe::layer_norm, OneIn<3>>("layer_norm", kStructure,
        {kOneWayLstm, "an LSTM other than 16x8 and bilstm", Not16x8},
        [](C t) { return Has(t, Cells(t)[0].norm[LOCKSTEP_FORGET_GATE]); }),
    Word<&Recipe::diagonal, OneIn<8>>("diagonal", kStructure,
        {Bit(Op::kLstm), "a float or hybrid lstm with o equal to c", SuitsDiagonal},
        [](C t) { return Diagonals(t) > 0; }),
    Word<&Recipe::half_diagonal, OneIn<16>>("half_diagonal", kOddity,
        {Bit(Op::kLstm), "a float or hybrid lstm with o equal to c, without diagonal",
         [](R r) { return SuitsDiagonal(r) && !r.diagonal; }},
        [](C t) { return Diagonals(t) > 0 && Diagonals(t) < 3 + Has(t, Cells(t)[0].w[0]); }),
    Word<&Recipe::inputs20, OneIn<6>>("inputs20", kStructure,
        {kOneWayLstm, "an LSTM other than 16x8 and bilstm, without layer_norm",
         [](R r) { return Not16x8(r) && !r.layer_norm; }},
        [](C t) { return t.model.inputs.size() == Info(t.model.op).old_input_count; }),
    Word<&Recipe::ignored_inputs, OneIn<12>>("ignored_inputs", kOddity,
        {kOneWayLstm, "lstm or lstm-step with cifg and peephole, or lstm with neither layer_norm nor inputs20",
         [](R r) { return Not16x8(r) && ((r.cifg && r.peephole) || HasRoomForIgnoredNorm(r)); }},
        [](C t) { return HasIgnoredInputs(t); }),
    Word<&Recipe::flat_state, OneIn<12>>("flat_state", kOddity, kInFullLstm,
        [](C t) { return InAnyCell(t, HasFlatState); }),
    Word<&Recipe::fed_weights, OneIn<6>>("fed_weights", kUse, kInRecurrent,
        [](C t) { return HasFedWeights(t); }),
    Word<&Recipe::shared, OneIn<12>>("shared", kUse,
        {kAll, "constant weights or, for ADD, two operands that are not constant", MayShare}),
    Word<&Recipe::activation, draws::AnyActivation>("act", kSetting,
        {kAll, "a mode other than 16x8", [](R r) { return Not16x8(r) || r.activation == LOCKSTEP_TANH; }},
        [](C t) { return t.model.options.activation; }),
    Word<&Recipe::cell_clip, draws::Clip>("cell_clip", kStructure, kInLstm,
        [](C t) { return t.model.options.cell_clip; }, "0.8"),
    Word<&Recipe::proj_clip, draws::Clip>("proj_clip", kStructure, kInLstm,
        [](C t) { return t.model.options.proj_clip; }, "0.3"),
    Word<&Recipe::cell_exponent, draws::CellExponent>("cell_scale", kSetting,
        {kLstm, "an integer LSTM, and a power of two from -15 to -9 (from -20 for one that tflite-micro has)",
         [](R r) {
           const bool plain = OpOf(r.mode) == Op::kLstm && !r.cifg && !r.peephole && !r.layer_norm && r.outputs == 0;
           return IsQuantized(r.mode) && r.cell_exponent >= (plain ? -20 : -15) && r.cell_exponent <= -9;
         }},
        [](C t) { return CellExponent(t); }),

    Word<&Recipe::values, draws::Values>("values", kValues,
        {kAll, "another mode", [](R r) { return Fits(r.values, r.mode); }}),
    Word<&Recipe::weights, draws::Weights>("weights", kValues,
        {kRecurrent, "an RNN or an LSTM, and for float16 a float one", [](R r) { return Fits(r.weights, r.mode); }}),
    Word<&Recipe::scales, draws::Scales>("scales", kValues,
        {kAll, "another mode", [](R r) { return Fits(r.scales, r.mode); }}),
    Word<&Recipe::zeros, draws::Zeros>("zeros", kValues,
        {kAll, "an 8-bit quantized mode",
         [](R r) { return IsQuantized(r.mode) && TypeSize(Info(r.mode).values) == 1; }}),
    Word<&Recipe::calls, draws::Calls>("calls", kValues,
        {kAll, "a state for reset, warm and quiet, fed_weights for weights, and a ? (in t, for a sequence) "
               "for resize", CallsFit}),
    Word<&Recipe::memory, draws::Memory>("memory", kSetting, kAny, [](C t) { return t.placement; }),
    Word<&Recipe::host, draws::AnyHost>("host", kSetting, kAny, [](C t) { return t.host; }),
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
