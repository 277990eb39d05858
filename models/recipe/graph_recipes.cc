// The words and sizes of the recipes of graphs. models/lowered expands them.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "models/ops/size_limits.h"
#include "models/recipe/common_words.h"
#include "models/recipe/kind.h"

namespace lockstep::words {
namespace {

constexpr int kMaxLoweredSteps = 4096;  // which keeps the unrolled graph in its limit

constexpr ValuePattern kLayerValues[] = {
    ValuePattern::kUniform, ValuePattern::kSparse,   ValuePattern::kRows, ValuePattern::kPositive,
    ValuePattern::kRamp,    ValuePattern::kSaturate, ValuePattern::kHold};

constexpr bool IsLayer(R r) { return r.graph.cell != GraphCell::kMotif; }
constexpr bool IsMotif(R r) { return !IsLayer(r); }
constexpr bool IsWholeLayer(R r) { return IsLayer(r) && r.graph.form != LayerForm::kStep; }
constexpr bool IsStraight(R r) { return IsLayer(r) && r.graph.form != LayerForm::kLoop; }
constexpr bool IsLoweredLstm(R r) { return r.graph.cell == GraphCell::kLstm; }
constexpr bool HasMatrix(R r) { return IsLayer(r) || HasDense(r.graph.motif); }

constexpr bool StateFits(R r) {
  const StateForm state = r.graph.state;
  return IsLayer(r) && (state == StateForm::kTensors || !r.layer.batch.unknown) &&
         (state != StateForm::kZero || IsWholeLayer(r)) &&
         (state != StateForm::kCodes || IsQuantized(r.mode));
}

template <typename Enum>
Enum Any(const Chooser& choose) {
  return static_cast<Enum>(choose.Between(0, std::ssize(spelling::NamesOf(Enum())) - 1));
}

template <typename Enum, int count>
Enum AnyOneIn(const Chooser& choose) {
  return choose.OneIn(count) ? Any<Enum>(choose) : Enum();
}

// Only a FULLY_CONNECTED is hybrid.
void DrawMotif(Recipe& recipe, const Chooser& choose) {
  const auto first = static_cast<int>(IsHybrid(recipe.mode) ? Motif::kFcMul : Motif());
  recipe.graph.motif = static_cast<Motif>(choose.Between(first, std::size(kMotifNames) - 1));
}

Dimension GraphBatch(const Chooser& choose) {
  return {choose.Pick({1, 1, 2, 3, choose.Between(1, 9)}), choose.OneIn(6)};
}
Dimension GraphSteps(const Chooser& choose) {
  return {choose.Pick({1, 2, 2, 3, choose.Between(1, 8), choose.Between(1, 40)})};
}
// Wide sums are the single operators' business, and leave a float16 target little to be judged by.
int GraphWidth(const Chooser& choose) {
  return choose.OneIn(6) ? draws::Width(choose) : choose.Between(1, choose.Pick({4, 9, 17}));
}
int Projection(const Chooser& choose) { return choose.OneIn(3) ? GraphWidth(choose) : 0; }
Activation Clamp(const Chooser& choose) {
  return static_cast<Activation>(choose.OneIn(2) ? choose.Between(1, LOCKSTEP_RELU6) : 0);
}
ValuePattern LayerValues(const Chooser& choose) {
  return kLayerValues[choose.OneIn(2) ? choose.Between(0, std::size(kLayerValues) - 1) : 0];
}
std::vector<CallKind> GraphCalls(const Chooser& choose) {
  using enum CallKind;
  return choose.Pick<std::vector<CallKind>>(
      {{kRun}, {kRun}, {kRun, kRun}, {kRun, kRun, kRun}, {kRun, kReset}, {kRun, kReset, kRun}});
}

constexpr WordCondition kInGraph = {nullptr, "a graph"},
                        kInLayer = {nullptr, "lstm, gru or rnn with form=", IsLayer},
                        kInWholeLayer = {nullptr, "form=unrolled or form=loop", IsWholeLayer},
                        kInStraightLayer = {nullptr, "form=unrolled or form=step", IsStraight};

// clang-format off
constexpr RecipeWord kGraphWords[] = {
    Word<&GraphWords::form, Any<LayerForm>>("form", kSetting, kInLayer),
    Word<&GraphWords::motif, DrawMotif>("motif", kSize, {nullptr, "a recipe that starts with graph", IsMotif}),
    Word<&LayerWords::batch, GraphBatch>("b", kSize, kInGraph),
    Word<&LayerWords::steps, GraphSteps>("t", kSize, kInLayer),
    Word<&LayerWords::inputs, GraphWidth>("i", kSize, {nullptr, "a graph with a FULLY_CONNECTED", HasMatrix}),
    Word<&LayerWords::cells, GraphWidth>("c", kSize, kInGraph),
    Word<&LayerWords::outputs, Projection>("o", kSize,
        {nullptr, "an LSTM, and a size of at least 1", [](R r) { return IsLoweredLstm(r) && r.layer.outputs > 0; }}),
    Word<&GraphWords::torch, OneIn<3>>("torch", kStructure, kInStraightLayer),
    Word<&LayerWords::time_major, OneIn<2>>("time_major", kStructure, kInWholeLayer),
    Word<&GraphWords::direction, AnyOneIn<LayerDirection, 2>>("direction", kSetting, kInWholeLayer),
    Word<&GraphWords::last_only, OneIn<3>>("last_only", kStructure, kInWholeLayer),
    Word<&GraphWords::state, Any<StateForm>>("state", kSetting,
        {nullptr, "a lowered layer with a known b; zero also needs another form than step, and codes a quantized mode",
         StateFits}),
    Word<&LayerWords::peephole, OneIn<3>>("peephole", kStructure, {nullptr, "an LSTM", IsLoweredLstm}),
    Implied(Word<&LayerWords::outputs>("projection", kStructure, {nullptr, "an LSTM", IsLoweredLstm})),
    Word<&LayerWords::proj_bias, OneIn<2>>("proj_bias", kStructure,
        {nullptr, "a projection (o=N)", [](R r) { return r.layer.outputs > 0; }}),
    Word<&GraphWords::reset_before, OneIn<2>>("reset_before", kStructure,
        {nullptr, "gru without torch", [](R r) { return r.graph.cell == GraphCell::kGru && !r.graph.torch; }}),
    Word<&DenseWords::per_channel, OneIn<2>>("per_channel", kStructure,
        {nullptr, "int8 weights", [](R r) { return HasMatrix(r) && Info(r.mode).weights == LOCKSTEP_INT8; }}),
    Word<&GraphWords::gates_out, OneIn<6>>("gates_out", kStructure, kInStraightLayer),
    Word<&GraphWords::swapped, OneIn<3>>("swapped", kStructure, kInGraph),
    Word<&Recipe::activation, Clamp>("act", kSetting,
        {nullptr, "a motif, and one of the RELUs", [](R r) { return IsMotif(r) && r.activation < LOCKSTEP_TANH; }}),
    Word<&Recipe::values, LayerValues>("values", kValues,
        {nullptr, "a single operator; a lowered layer has sparse, rows, positive, ramp, saturate and hold",
         [](R r) { return IsLayer(r) && std::ranges::count(kLayerValues, r.values) > 0; }}),
    Word<&Recipe::weights, draws::Weights>("weights", kValues,
        {nullptr, "a layer, and for float16 a float one", [](R r) { return IsLayer(r) && Fits(r.weights, r.mode); }}),
    kZeros,
    Word<&Recipe::calls, GraphCalls>("calls", kValues,
        {nullptr, "a single operator; a graph has run, and reset if it keeps a state", CallsFit}),
    kFileStyle, kSeed};
// clang-format on

void CompleteGraph(Recipe& recipe, std::span<const std::string_view> given) {
  const auto has = [&](std::string_view word) { return std::ranges::count(given, word) > 0; };
  if (recipe.layer.outputs == 0 && has("o")) throw InputError("o=0: it must be at least 1");
  if (IsMotif(recipe) && has("form")) throw InputError("form= needs lstm, gru or rnn");
}

Measured MeasureGraph(const Recipe& recipe) {
  const LayerWords& layer = recipe.layer;
  if (std::min({layer.batch.size, layer.steps.size, layer.inputs, layer.cells}) < 1)
    return {"in a graph, b, t, i and c must be at least 1"};
  if (layer.steps.unknown) return {"a lowered layer needs a known t"};
  const double cells = layer.cells, outputs = layer.outputs > 0 ? layer.outputs : cells;
  const double widest = std::max({1.0 * layer.inputs, cells, outputs});
  if (widest > kMaxRowWidth)
    return {fmt::format("a width of {:.0f} is past the limit of {}", widest, kMaxRowWidth)};
  const double parts = recipe.graph.direction == LayerDirection::kBoth ? 2 : 1;
  const double steps = parts * layer.steps.size, rows = steps * layer.batch.size;
  const double weights = cells * (4 * (layer.inputs + outputs) + layer.outputs);
  // A step has about that many values for a cell, and its operators cost as much as that many more.
  constexpr double kValuesOfCell = 24, kValuesOfStep = 200;
  const double values = rows * (layer.inputs + outputs + kValuesOfCell * cells);
  return {.problem =
              steps * static_cast<double>(recipe.calls.size()) > kMaxLoweredSteps
                  ? fmt::format("a lowered layer may have {} steps, over all calls and directions",
                                kMaxLoweredSteps)
                  : "",
          .extent = {parts * weights, values + steps * kValuesOfStep, rows * weights},
          .largest_tensor = std::max(values, weights)};
}

std::vector<SizeGroup> GraphGroups() {
  using Sizes = std::vector<int*>;
  return {[](Recipe& r) { return Sizes{&r.layer.steps.size}; },
          [](Recipe& r) { return Sizes{&r.layer.batch.size}; },
          [](Recipe& r) { return Sizes{&r.layer.inputs}; },
          [](Recipe& r) { return r.layer.outputs > 0 ? Sizes{&r.layer.outputs} : Sizes{}; },
          [](Recipe& r) { return Sizes{&r.layer.cells}; }};
}

// These give a bug that shows in many layers one form, and so one finding.
std::vector<Edit> PlainerGraphs(const Recipe& /*of*/) {
  return {[](Recipe& r) { r.mode = LOCKSTEP_FC_FLOAT; },
          [](Recipe& r) { r.mode = IsQuantized(r.mode) ? LOCKSTEP_FC_INT8 : r.mode; },
          [](Recipe& r) { r.graph.cell = IsLayer(r) ? GraphCell::kRnn : GraphCell::kMotif; }};
}

}  // namespace
}  // namespace lockstep::words

const lockstep::RecipeKind lockstep::kGraphRecipes = {
    .words = words::kGraphWords,
    .complete = words::CompleteGraph,
    .measure = words::MeasureGraph,
    .expand = [](const Recipe& recipe) -> Case {
      throw InputError(RecipeText(recipe) + " is a graph, which only `check` and `export` take");
    },
    .is_unusual = [](const Recipe&) { return false; },
    .size_groups = words::GraphGroups,
    .take_smallest_sizes = [](Recipe& recipe) { kRecurrentRecipes.take_smallest_sizes(recipe); },
    .shape_edits = words::PlainerGraphs};
