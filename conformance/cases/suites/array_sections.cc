// The factors that a suite's covering arrays combine.
#include <algorithm>

#include "conformance/cases/suites/covering_array.h"
#include "conformance/cases/suites/sequence_sections.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

using enum CallKind;
using R = Recipe&;

struct SizeClass {
  int low, high, cost;
};

Factor Sizes(void (*set)(Recipe&, int), std::initializer_list<SizeClass> classes) {
  Factor factor;
  for (const SizeClass sizes : classes) {
    factor.push_back(
        {[=](R r, Random& random) { set(r, random.Between(sizes.low, sizes.high)); }, sizes.cost});
  }
  return factor;
}

Level Nothing() {
  return {[](R, Random&) {}};
}

Factor EachWeightPattern(const Section& section) {
  using enum WeightPattern;
  std::vector patterns = {kRandom, kPruned, kTrained};
  if (!section.sparing()) patterns.push_back(kInitial);
  return EachOf(&Recipe::weights, patterns);
}

// Weights of -128 are not in every suite, and the other two need many rows or steps.
Factor EachValuePattern(const Section& section) {
  std::vector<ValuePattern> patterns = ValuePatternsOf(section);
  for (const ValuePattern values :
       {ValuePattern::kMinus128, ValuePattern::kCount, ValuePattern::kRamp})
    std::erase(patterns, values);
  return EachOf(&Recipe::values, patterns);
}

Factor EachActivation(const Section& section) {
  std::vector<Activation> all = {LOCKSTEP_NONE, LOCKSTEP_RELU, LOCKSTEP_RELU_N1_TO_1,
                                 LOCKSTEP_RELU6, LOCKSTEP_TANH};
  // It makes every output of an LSTM 0, unless the state was set.
  if (FamilyOf(section.mode) != Family::kLstm) all.push_back(LOCKSTEP_SIGN_BIT);
  return EachOf(&Recipe::activation, all);
}

// What any port of a recurrent operator meets.
std::vector<Factor> PlainFactors(const Section& section) {
  const auto set_inputs = [](R r, int n) { r.inputs = n; };
  const auto set_cells = [](R r, int n) { r.cells = n; };
  return {
      Sizes([](R r, int n) { r.batch.size = n; }, {{1, 1, 1}, {2, 4, 3}, {5, 9, 7}}),
      Sizes([](R r, int n) { r.steps.size = n; }, {{1, 1, 1}, {2, 4, 3}, {5, 9, 7}}),
      section.shrinking() ? Sizes(set_inputs, {{1, 7, 1}, {8, 16, 1}, {33, 40, 2}})
                          : Sizes(set_inputs, {{1, 7, 1}, {8, 36, 2}, {129, 144, 5}}),
      section.shrinking() ? Sizes(set_cells, {{3, 7, 1}, {8, 16, 2}, {17, 20, 4}})
                          : Sizes(set_cells, {{3, 7, 1}, {8, 36, 5}, {65, 72, 25}}),
      OffOrOn(&Recipe::time_major),
      {Nothing(), {[](R r, Random& random) { r.cell_clip = DrawCellClip(random); }}},
      Sizes([](R r, int n) { r.cell_exponent = n; }, {{-15, -14, 1}, {-13, -11, 1}, {-10, -9, 1}}),
      EachValuePattern(section),
      EachWeightPattern(section)};
}

Factor Calls() {
  return {
      {[](R r, Random& random) { r.calls = {kRun, random.Pick({kRun, kQuiet, kAgain}), kReset}; }},
      {[](R r, Random&) { r.calls = {kWarm}; }},
      {[](R r, Random&) { r.calls = {kRun, kResize}, r.steps.unknown = true; }}};
}

Factor WeightRoles() {
  return {Nothing(),
          {[](R r, Random&) { r.fed_weights = true, r.calls.push_back(kWeights); }},
          {[](R r, Random&) { r.shared = true; }}};
}

Factor InBothCellsOrOne(bool Recipe::* flag, Directions Recipe::* only) {
  Factor factor = OffOrOn(flag);
  factor.push_back({[=](R r, Random& random) {
    r.*flag = true;
    r.*only = random.Pick({Directions::kForward, Directions::kBackward});
  }});
  return factor;
}

Factor Projections() {
  return {{[](R r, Random&) { r.outputs = 0; }},
          {[](R r, Random&) { r.outputs = r.cells; }},
          {[](R r, Random& random) {
            r.outputs =
                random.OneIn(2) ? random.Between(2, r.cells - 1) : r.cells + random.Between(1, 9);
          }}};
}

std::vector<Factor> OptionFactors(const Section& section) {
  return {InBothCellsOrOne(&Recipe::cifg, &Recipe::cifg_only),
          InBothCellsOrOne(&Recipe::peephole, &Recipe::peephole_only),
          OffOrOn(&Recipe::layer_norm),
          OffOrOn(&Recipe::inputs20),
          OffOrOn(&Recipe::diagonal),
          {Nothing(), {[](R r, Random&) { r.proj_bias = true, r.outputs = r.cells; }}},
          {Nothing(), {[](R r, Random& random) { r.proj_clip = DrawProjClip(random); }}},
          Projections(),
          OffOrOn(&Recipe::merge_outputs),
          {Nothing(), {[](R r, Random&) { r.aux = true; }}, {[](R r, Random& random) {
             r.aux = true;
             r.aux_inputs = random.Pick({r.inputs, random.Between(1, 20)});
           }}},
          {Nothing(),
           {[](R r, Random& random) { r.backward_cells = r.cells + random.Pick({-2, -1, 1, 5}); }}},
          EachActivation(section)};
}

Recipe SequenceBase(const Section& section) {
  Recipe base(section.mode);
  base.cells = 4;
  return base;
}

// Each keeps the axes for which `keeps(axis, rank)` holds, and drops the leading ones that it
// lacks.
Level Broadcast(Dimensions Recipe::* operand, bool (*keeps)(size_t axis, size_t rank)) {
  return {[=](R r, Random& random) {
    Dimensions& shape = r.*operand;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (!keeps(axis, shape.size())) shape[axis] = {1};
    }
    while (!shape.empty() && shape[0].size == 1 && !random.OneIn(8)) shape.erase(shape.begin());
  }};
}

Factor OperandForms() {
  Factor forms = {Nothing(), {[](R r, Random&) { r.same = true, r.b = {}; }}, {[](R r, Random&) {
                    r.shared = true;
                  }}};
  for (const auto operand : {&Recipe::a, &Recipe::b}) {
    forms.push_back(Broadcast(operand, [](size_t, size_t) { return false; }));
    forms.push_back(Broadcast(operand, [](size_t axis, size_t rank) { return axis + 1 == rank; }));
    forms.push_back(Broadcast(operand, [](size_t axis, size_t rank) { return axis + 1 < rank; }));
  }
  return forms;
}

Factor AddCalls() {
  return {Nothing(), {[](R r, Random&) { r.calls = {kRun, kRun, kAgain}; }}, {[](R r, Random&) {
            r.calls = {kRun, kResize};
            for (Dimensions* shape : {&r.a, &r.b}) {
              for (Dimension& dimension : *shape) dimension.unknown = dimension.size > 1;
            }
          }}};
}

}  // namespace

void SequenceArray(Section& section) {
  std::vector<Factor> factors = PlainFactors(section);
  factors.insert(factors.end(),
                 {Calls(), WeightRoles(),
                  EachOf(&Recipe::zeros, {ZeroPattern::kTypical, ZeroPattern::kZero})});
  if (IsQuantized(section.mode))
    factors.push_back(EachOf(&Recipe::scales, ScalePatternsOf(section)));
  std::ranges::move(OptionFactors(section), std::back_inserter(factors));
  AddCoveringArray(section, SequenceBase(section), factors);
}

// Nearly every row of the whole array has some option, and most LSTM ports have none.
void PlainLstmArray(Section& section) {
  if (OpOf(section.mode) != Op::kLstm || section.mode == LOCKSTEP_LSTM_16X8 || section.sparing())
    return;
  std::vector<Factor> factors = PlainFactors(section);
  factors.push_back(EachOf(&Recipe::calls, {{kRun}, {kRun, kRun, kQuiet}, {kRun, kReset, kAgain}}));
  AddCoveringArray(section, SequenceBase(section), factors);
}

void AddArray(Section& section) {
  Recipe base(section.mode);
  base.a = base.b = Known({3, 5});
  const auto set_length = [](R r, int n) { r.a[1].size = r.b[1].size = n; };
  const auto set_rows = [](R r, int n) { r.a[0].size = r.b[0].size = n; };
  const auto set_rank = [](R r, int rank) {
    for (int axis = 2; axis < rank; ++axis) r.a.insert(r.a.begin(), {axis % 2 + 1});
    r.b = r.a;
  };
  const std::vector<Side> sides = {Side::kNeither, Side::kA, Side::kB};
  AddCoveringArray(
      section, base,
      {Sizes(set_length, {{2, 7, 1}, {8, 64, 2}, {65, 300, 8}, {1025, 1100, 50}}),
       Sizes(set_rows, {{2, 4, 1}, {9, 20, 5}}), Sizes(set_rank, {{2, 2, 1}, {3, 4, 2}, {5, 6, 3}}),
       OperandForms(), EachOf(&Recipe::constant, sides), EachOf(&Recipe::in_place, sides),
       AddCalls(), OffOrOn(&Recipe::pot_flag), EachActivation(section), EachValuePattern(section),
       EachOf(&Recipe::scales, ScalePatternsOf(section))});
}

}  // namespace lockstep
