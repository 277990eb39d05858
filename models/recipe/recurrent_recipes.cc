// The words and sizes of the recurrent operators' recipes.
#include <fmt/core.h>

#include <cmath>

#include "base/error.h"
#include "models/ops/sequence.h"
#include "models/ops/size_limits.h"
#include "models/recipe/common_words.h"
#include "models/recipe/expand.h"
#include "models/recipe/kind.h"

namespace lockstep::words {
namespace {

template <Op op>
constexpr bool Is(const OperatorRow& row) {
  return row.op == op;
}
constexpr bool HasSteps(const OperatorRow& row) { return !row.single_step; }
constexpr bool IsTwoWay(const OperatorRow& row) { return row.is_bidirectional(); }
constexpr bool HasGates(const OperatorRow& row) { return row.gates > 1; }
constexpr bool IsOneWayLstm(const OperatorRow& row) { return HasGates(row) && !IsTwoWay(row); }

constexpr bool Not16x8(R r) { return r.mode != LOCKSTEP_LSTM_16X8; }
constexpr bool SuitsDiagonal(R r) {
  return !IsQuantized(r.mode) && (r.layer.outputs == 0 || r.layer.outputs == r.layer.cells);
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

int CellExponent(C test) {
  const Tensor* c = test.model.Input(Cells(test)[0].c);
  const bool scaled = c && c->type == LOCKSTEP_INT16 && c->scale() > 0;
  return scaled ? static_cast<int>(std::lround(std::log2(c->scale())))
                : Recipe().layer.cell_exponent;
}

constexpr WordCondition kInRecurrent = {nullptr, "an RNN or an LSTM"},
                        kInSequence = {HasSteps, "an RNN or an LSTM that is not single-step"},
                        kInBidirectional = {IsTwoWay, "birnn or bilstm"},
                        kInLstm = {HasGates, "an LSTM"},
                        kInFullLstm = {HasGates, "an LSTM other than 16x8", Not16x8};

// clang-format off
constexpr RecipeWord kLayerWords[] = {
    Word<&LayerWords::batch, draws::Batch>("b", kSize, kInRecurrent,
        [](C t) { return AxisOf(t, 0, t.model.options.time_major); }),
    Word<&LayerWords::steps, draws::Steps>("t", kSize, kInSequence,
        [](C t) { return AxisOf(t, 0, !t.model.options.time_major); }),
    Word<&LayerWords::inputs, draws::Width>("i", kSize, kInRecurrent),
    Word<&LayerWords::cells, draws::Width>("c", kSize, kInRecurrent,
        [](C t) { return CellCount(t, 0); }),
    Word<&LayerWords::outputs, draws::Outputs>("o", kSize,
        {HasGates, "an LSTM other than 16x8, and a size of at least 1",
         [](R r) { return Not16x8(r) && r.layer.outputs > 0; }}),
    Word<&LayerWords::backward_cells, draws::RareWidth>("bw_c", kSize,
        {Is<Op::kBirnn>, "birnn, and a size of at least 1 that is not c",
         [](R r) { return r.layer.backward_cells > 0 && r.layer.backward_cells != r.layer.cells; }}),
    Implied(Word<&LayerWords::backward_cells>("unequal_cells", kStructure, {Is<Op::kBirnn>, "birnn"},
        [](C t) { return CellCount(t, 1) == CellCount(t, 0) ? 0 : CellCount(t, 1); }, "13")),
    Word<&LayerWords::merge_outputs, OneIn<2>>("merge_outputs", kStructure, kInBidirectional,
        [](C t) { return t.model.options.merge_outputs; }),
    Word<&LayerWords::aux, OneIn<2>>("aux", kStructure, kInBidirectional,
        [](C t) { return Has(t, Info(t.model.op).aux); }),
    Word<&LayerWords::aux_inputs, draws::AuxInputs>("aux_i", kSize,
        {IsTwoWay, "aux, and a size of at least 1", [](R r) { return r.layer.aux && r.layer.aux_inputs > 0; }}),
    Implied(Word<&LayerWords::aux_inputs>("aux_weights", kStructure, kInBidirectional,
        [](C t) { return AuxInputs(t); }, "3")),
    Word<&LayerWords::time_major, OneIn<2>>("time_major", kStructure, kInSequence,
        [](C t) { return t.model.options.time_major; }),
    Word<&LayerWords::cifg, OneIn<3>>("cifg", kStructure, kInFullLstm,
        [](C t) { return InAnyCell(t, IsCoupled); }),
    Word<&LayerWords::cifg_only, draws::RareDirection>("cifg_only", kStructure,
        {Is<Op::kBilstm>, "bilstm with cifg", [](R r) { return r.layer.cifg; }},
        [](C t) { return Where(t, IsCoupled); }, "bw"),
    Word<&LayerWords::peephole, OneIn<2>>("peephole", kStructure, kInFullLstm,
        [](C t) { return InAnyCell(t, Peeps); }),
    Word<&LayerWords::peephole_only, draws::RareDirection>("peephole_only", kStructure,
        {Is<Op::kBilstm>, "bilstm with peephole", [](R r) { return r.layer.peephole; }},
        [](C t) { return Where(t, Peeps); }, "bw"),
    Implied(Word<&LayerWords::outputs>("projection", kStructure, kInFullLstm,
        [](C t) { return ProjectedOutputs(t); }, "5")),
    Word<&LayerWords::projection_only, draws::RareDirection>("projection_only", kStructure,
        {Is<Op::kBilstm>, "bilstm with o equal to c", [](R r) { return r.layer.outputs == r.layer.cells; }},
        [](C t) { return Where(t, Projects); }, "bw"),
    Word<&LayerWords::proj_bias, OneIn<2>>("proj_bias", kStructure,
        {HasGates, "a projection (o=N)", [](R r) { return r.layer.outputs > 0; }},
        [](C t) { return InAnyCell(t, HasProjectionBias); }),
    Word<&LayerWords::layer_norm, OneIn<3>>("layer_norm", kStructure,
        {IsOneWayLstm, "an LSTM other than 16x8 and bilstm", Not16x8},
        [](C t) { return Has(t, Cells(t)[0].norm[LOCKSTEP_FORGET_GATE]); }),
    Word<&LayerWords::diagonal, OneIn<8>>("diagonal", kStructure,
        {Is<Op::kLstm>, "a float or hybrid lstm with o equal to c", SuitsDiagonal},
        [](C t) { return Diagonals(t) > 0; }),
    Word<&LayerWords::half_diagonal, OneIn<16>>("half_diagonal", kOddity,
        {Is<Op::kLstm>, "a float or hybrid lstm with o equal to c, without diagonal",
         [](R r) { return SuitsDiagonal(r) && !r.layer.diagonal; }},
        [](C t) { return Diagonals(t) > 0 && Diagonals(t) < 3 + Has(t, Cells(t)[0].w[0]); }),
    Word<&LayerWords::inputs20, OneIn<6>>("inputs20", kStructure,
        {IsOneWayLstm, "an LSTM other than 16x8 and bilstm, without layer_norm",
         [](R r) { return Not16x8(r) && !r.layer.layer_norm; }},
        [](C t) { return t.model.inputs.size() == Info(t.model.op).old_input_count; }),
    Word<&LayerWords::ignored_inputs, OneIn<12>>("ignored_inputs", kOddity,
        {IsOneWayLstm, "lstm or lstm-step with cifg and peephole, or lstm with neither layer_norm nor inputs20",
         [](R r) { return Not16x8(r) && ((r.layer.cifg && r.layer.peephole) || HasRoomForIgnoredNorm(r)); }},
        [](C t) { return HasIgnoredInputs(t); }),
    Word<&LayerWords::flat_state, OneIn<12>>("flat_state", kOddity, kInFullLstm,
        [](C t) { return InAnyCell(t, HasFlatState); }),
    kFedWeights,
    Word<&Recipe::shared, OneIn<12>>("shared", kUse,
        {nullptr, "constant weights", [](R r) { return !r.layer.fed_weights; }}),
    kActivation,
    Word<&LayerWords::cell_clip, draws::Clip>("cell_clip", kStructure, kInLstm,
        [](C t) { return t.model.options.cell_clip; }, "0.8"),
    Word<&LayerWords::proj_clip, draws::Clip>("proj_clip", kStructure, kInLstm,
        [](C t) { return t.model.options.proj_clip; }, "0.3"),
    Word<&LayerWords::cell_exponent, draws::CellExponent>("cell_scale", kSetting,
        {HasGates, "an integer LSTM, and a power of two from -15 to -9 (from -20 for one that tflite-micro has)",
         [](R r) {
           const bool plain = OpOf(r.mode) == Op::kLstm && !r.layer.cifg && !r.layer.peephole && !r.layer.layer_norm && r.layer.outputs == 0;
           return IsQuantized(r.mode) && r.layer.cell_exponent >= (plain ? -20 : -15) && r.layer.cell_exponent <= -9;
         }},
        [](C t) { return CellExponent(t); }),

    kValuePattern, kWeights, kScales, kZeros, kCalls, kMemory, kHost, kFileStyle, kInvalid, kSeed};
// clang-format on

void CompleteLayer(Recipe& recipe, std::span<const std::string_view> given) {
  if (recipe.layer.outputs == 0 && std::ranges::count(given, "o") > 0)
    throw InputError("o=0: it must be at least 1");
}

Measured MeasureSequence(const Recipe& recipe) {
  const double gates = OperatorOf(recipe.mode).gates;
  if (recipe.layer.inputs < 1 || recipe.layer.cells < 1) return {"i and c must be at least 1"};
  const double cells = std::max(recipe.layer.cells, recipe.layer.backward_cells);
  const double outputs = recipe.layer.outputs > 0 ? recipe.layer.outputs : cells;
  const double widest =
      std::max<double>({1.0 * recipe.layer.inputs, 1.0 * recipe.layer.aux_inputs, cells, outputs});
  if (widest > kMaxRowWidth)
    return {fmt::format("a width of {:.0f} is past the limit of {}", widest, kMaxRowWidth)};
  const auto parts = static_cast<double>(OperatorOf(recipe.mode).directions);
  const double inputs = 1.0 * recipe.layer.inputs + recipe.layer.aux_inputs;
  const double rows = std::max(recipe.layer.batch.size, 1) * LargestSize(recipe.layer.steps);
  const double weights = parts * cells * (gates * (inputs + outputs) + recipe.layer.outputs);
  // Each gate has a sum and its activation.
  const double values = rows * parts * (inputs + outputs + 2 * gates * cells);
  return {.extent = {weights, values, rows * weights},
          .largest_tensor = std::max(rows * parts * widest, weights)};
}

bool IsUnusualLayer(const Recipe& recipe) {
  return IsLstm(recipe.mode) ? recipe.activation != LOCKSTEP_TANH
                             : recipe.activation == LOCKSTEP_SIGN_BIT;
}

std::vector<SizeGroup> LayerGroups() {
  using Sizes = std::vector<int*>;
  return {
      [](Recipe& r) { return Sizes{&r.layer.steps.size}; },
      [](Recipe& r) { return Sizes{&r.layer.batch.size}; },
      [](Recipe& r) {
        return r.layer.aux_inputs == r.layer.inputs ? Sizes{&r.layer.inputs, &r.layer.aux_inputs}
                                                    : Sizes{};
      },
      [](Recipe& r) { return r.layer.aux_inputs > 0 ? Sizes{&r.layer.aux_inputs} : Sizes{}; },
      [](Recipe& r) { return Sizes{&r.layer.inputs}; },
      [](Recipe& r) {
        return r.layer.backward_cells > 0 ? Sizes{&r.layer.backward_cells} : Sizes{};
      },
      [](Recipe& r) {
        return r.layer.outputs == r.layer.cells ? Sizes{&r.layer.cells, &r.layer.outputs} : Sizes{};
      },
      [](Recipe& r) { return r.layer.outputs > 0 ? Sizes{&r.layer.outputs} : Sizes{}; },
      [](Recipe& r) { return Sizes{&r.layer.cells}; }};
}

void TakeSmallestLayer(Recipe& recipe) {
  LayerWords& layer = recipe.layer;
  layer.batch = layer.steps = {};
  layer.inputs = layer.cells = 1;
  layer.aux_inputs = std::min(layer.aux_inputs, 1);
  layer.backward_cells = std::min(layer.backward_cells, 2);
  layer.outputs = std::min(layer.outputs, 1);
}

// These three give a bug that shows in several ways one form, and so one finding.
void CallsToSteps(Recipe& recipe) {
  if (recipe.calls == Recipe(recipe.mode).calls) return;
  // With steps to spare, the state can grow to where a warm one was.
  recipe.layer.steps = {(recipe.layer.steps.size + 3) * static_cast<int>(recipe.calls.size())};
  recipe.calls = {CallKind::kRun};
}

void WidthToInputs(Recipe& recipe) {
  recipe.layer.inputs = std::max({recipe.layer.inputs, recipe.layer.cells, recipe.layer.outputs});
  recipe.layer.cells = 1;
  recipe.layer.outputs = std::min(recipe.layer.outputs, 1);
}

void NarrowingProjection(Recipe& recipe) {
  if (recipe.layer.outputs > recipe.layer.cells)
    std::swap(recipe.layer.outputs, recipe.layer.cells);
}

}  // namespace
}  // namespace lockstep::words

const lockstep::RecipeKind lockstep::kRecurrentRecipes = {
    .words = words::kLayerWords,
    .complete = words::CompleteLayer,
    .measure = words::MeasureSequence,
    .expand = ExpandSequence,
    .is_unusual = words::IsUnusualLayer,
    .size_groups = words::LayerGroups,
    .take_smallest_sizes = words::TakeSmallestLayer,
    .shape_edits = [](const Recipe&) {
      return std::vector<Edit>{words::CallsToSteps, words::WidthToInputs,
                               words::NarrowingProjection};
    }};
