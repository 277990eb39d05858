// The factors that the covering array of a binary operator combines.
#include <algorithm>

#include "conformance/cases/suites/covering_array.h"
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

// Each keeps the axes for which `keeps(axis, rank)` holds, and drops the leading ones that it
// lacks.
Level Broadcast(Dimensions BinaryWords::* operand, bool (*keeps)(size_t axis, size_t rank)) {
  return {[=](R r, Random& random) {
    Dimensions& shape = r.binary.*operand;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (!keeps(axis, shape.size())) shape[axis] = {1};
    }
    while (!shape.empty() && shape[0].size == 1 && !random.OneIn(8)) shape.erase(shape.begin());
  }};
}

Factor OperandForms() {
  Factor forms = {Nothing(),
                  {[](R r, Random&) { r.binary.same = true, r.binary.b = {}; }},
                  {[](R r, Random&) { r.shared = true; }}};
  for (const auto operand : {&BinaryWords::a, &BinaryWords::b}) {
    forms.push_back(Broadcast(operand, [](size_t, size_t) { return false; }));
    forms.push_back(Broadcast(operand, [](size_t axis, size_t rank) { return axis + 1 == rank; }));
    forms.push_back(Broadcast(operand, [](size_t axis, size_t rank) { return axis + 1 < rank; }));
  }
  return forms;
}

Factor BinaryCalls() {
  return {Nothing(), {[](R r, Random&) { r.calls = {kRun, kRun, kAgain}; }}, {[](R r, Random&) {
            r.calls = {kRun, kResize};
            for (Dimensions* shape : {&r.binary.a, &r.binary.b}) {
              for (Dimension& dimension : *shape) dimension.unknown = dimension.size > 1;
            }
          }}};
}

}  // namespace

void BinaryArray(Section& section) {
  Recipe base(section.mode);
  base.binary.a = base.binary.b = Known({3, 5});
  const auto set_length = [](R r, int n) { r.binary.a[1].size = r.binary.b[1].size = n; };
  const auto set_rows = [](R r, int n) { r.binary.a[0].size = r.binary.b[0].size = n; };
  const auto set_rank = [](R r, int rank) {
    for (int axis = 2; axis < rank; ++axis) r.binary.a.insert(r.binary.a.begin(), {axis % 2 + 1});
    r.binary.b = r.binary.a;
  };
  const std::vector<Side> sides = {Side::kNeither, Side::kA, Side::kB};
  AddCoveringArray(
      section, base,
      {Sizes(set_length, {{2, 7, 1}, {8, 64, 2}, {65, 300, 8}, {1025, 1100, 50}}),
       Sizes(set_rows, {{2, 4, 1}, {9, 20, 5}}), Sizes(set_rank, {{2, 2, 1}, {3, 4, 2}, {5, 6, 3}}),
       OperandForms(), EachOf(&BinaryWords::constant, sides), EachOf(&BinaryWords::in_place, sides),
       BinaryCalls(), EachOf(&BinaryWords::pot_flag, {false, true}),
       EachOf(&Recipe::activation, {LOCKSTEP_NONE, LOCKSTEP_RELU, LOCKSTEP_RELU_N1_TO_1,
                                    LOCKSTEP_RELU6, LOCKSTEP_TANH, LOCKSTEP_SIGN_BIT}),
       EachOf(&Recipe::values, ValuePatternsOf(section)),
       EachOf(&Recipe::scales, ScalePatternsOf(section))});
}

}  // namespace lockstep
