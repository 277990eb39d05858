// What a suite adds for the bidirectional and single-step operators.
#include "conformance/cases/suites/sequence_sections.h"

namespace lockstep {
namespace {

using enum CallKind;

enum class Aux : uint8_t { kNone, kForBackward, kAsWideAsX, kOtherWidth, kCount };

void SetAux(Aux form, Recipe& recipe, Random& random) {
  recipe.aux = form != Aux::kNone;
  recipe.aux_inputs = form == Aux::kAsWideAsX ? recipe.inputs : 0;
  if (form != Aux::kOtherWidth) return;
  do {
    recipe.aux_inputs = random.Between(1, 12);
  } while (recipe.aux_inputs == recipe.inputs);
}

// 0 leaves the cells alike. The others give one option, or more cells, to one direction.
constexpr int Differences(Family family) { return family == Family::kRnn ? 3 : 7; }

void SetDifference(int difference, Recipe& recipe) {
  recipe.backward_cells = 0;
  recipe.cifg_only = recipe.peephole_only = Directions::kBoth;
  if (difference == 0) return;
  const Directions side = difference % 2 == 0 ? Directions::kForward : Directions::kBackward;
  if (FamilyOf(recipe.mode) == Family::kRnn) {
    recipe.backward_cells = recipe.cells + (side == Directions::kForward ? -2 : 3);
  } else if (difference <= 2) {
    recipe.cifg = true, recipe.cifg_only = side;
  } else if (difference <= 4) {
    recipe.peephole = true, recipe.peephole_only = side;
  } else {
    recipe.outputs = recipe.cells, recipe.projection_only = side;
  }
}

// Every layout, merging, form of the auxiliary input and way for the cells to differ.
void Combinations(Section& section) {
  const std::vector<CallKind> kCalls[] = {{kRun, kRun}, {kWarm}, {kWarm, kReset}};
  for (int difference = 0; difference < Differences(FamilyOf(section.mode)); ++difference) {
    for (int bits = 0; bits < 4 * static_cast<int>(Aux::kCount); ++bits) {
      Recipe recipe = Varied(section);
      recipe.time_major = bits & 1;
      recipe.merge_outputs = bits & 2;
      recipe.batch.size = section.random.Between(2, 3);
      recipe.steps.size = section.random.Between(2, 5);
      recipe.cells = std::max(recipe.cells, 4);
      recipe.calls = section.random.Pick(kCalls);
      SetAux(static_cast<Aux>(bits / 4), recipe, section.random);
      SetDifference(difference, recipe);
      section.Add(recipe);
    }
  }
}

// The second input and the second cell have widths of their own to get wrong.
void OwnWidths(Section& section) {
  std::vector<int> sizes = AroundPowersOfTwo(16, 256);
  sizes.push_back(1);
  for (const int size : sizes) {
    Recipe wide_aux = Varied(section);
    wide_aux.aux = true;
    wide_aux.aux_inputs = size;
    section.Add(wide_aux);
    Recipe wide_backward = Plain(section);
    wide_backward.backward_cells = size;
    if (FamilyOf(section.mode) == Family::kRnn && size < 200) section.Add(wide_backward);
  }
}

// The rows of the two inputs are quantized, and may be skipped, each on their own.
void AuxValues(Section& section) {
  using enum ValuePattern;
  for (const ValuePattern values :
       {kRows, kRows, kStructured, kSpread, kTies, kExtremes, kAligned}) {
    Recipe recipe = Plain(section);
    recipe.values = values;
    recipe.batch.size = 3;
    recipe.steps.size = 6;
    SetAux(section.random.Pick({Aux::kAsWideAsX, Aux::kOtherWidth}), recipe, section.random);
    section.Add(recipe);
  }
}

// The options meet the loops for many steps and rows, and the calls that change something.
void LongAndChanging(Section& section) {
  for (int bits = 0; bits < 12; ++bits) {
    Recipe recipe = Plain(section);
    recipe.time_major = bits & 1;
    recipe.merge_outputs = bits & 2;
    SetAux(bits < 4   ? Aux::kForBackward
           : bits < 8 ? Aux::kAsWideAsX
                      : Aux::kOtherWidth,
           recipe, section.random);
    Recipe changing = recipe;
    changing.fed_weights = changing.steps.unknown = true;
    changing.calls = {kRun, kWeights, kResize};
    section.Add(changing);
    recipe.batch.size = bits % 3 == 0 ? 18 : 2;
    recipe.steps.size = bits % 3 == 0 ? 5 : 70;
    recipe.calls = {kRun};
    section.Add(recipe);
  }
}

}  // namespace

void ComposeAtRandom(Recipe& recipe, Random& random) {
  // From a reset state, one step would leave R and the forget gate unseen.
  if (OperatorOf(recipe.mode).single_step && recipe.calls.size() == 1)
    recipe.calls = random.OneIn(2) ? std::vector{kWarm} : std::vector{kRun, kRun};
  if (!OperatorOf(recipe.mode).is_bidirectional()) return;
  recipe.merge_outputs = random.OneIn(3);
  // Most stay without, as converters write them.
  if (random.OneIn(4)) SetAux(static_cast<Aux>(random.Between(1, 3)), recipe, random);
}

void BothDirections(Section& section) {
  if (!OperatorOf(section.mode).is_bidirectional()) return;
  Combinations(section);
  OwnWidths(section);
  AuxValues(section);
  LongAndChanging(section);
}

// Two directions double the bytes, so a long run needs tiny widths to suit a microcontroller.
void SmallLatch(Section& section) {
  if (OperatorOf(section.mode).single_step) return;
  Recipe latched(section.mode);
  latched.values = ValuePattern::kLatch;
  latched.steps.size = 48;
  latched.cells = 2;
  section.Add(latched);
}

// What a sequence reaches by its many steps, a single step must reach by rows and calls.
void SingleSteps(Section& section) {
  using enum ValuePattern;
  if (!OperatorOf(section.mode).single_step) return;
  for (const ValuePattern values : ValuePatternsOf(section)) {
    Recipe recipe = Plain(section);
    recipe.values = values;
    recipe.batch.size = values == kRows ? 64 : section.random.Between(17, 40);
    if (values == kUniform) recipe.batch.size += 32, recipe.inputs = 35, recipe.cells = 33;
    section.Add(recipe);
  }
  for (const ValuePattern values : {kLatch, kUniform}) {
    Recipe recipe(section.mode);
    recipe.values = values;
    recipe.batch.size = 6;
    recipe.inputs = recipe.cells = 5;
    recipe.calls.assign(64, kRun);
    recipe.calls[0] = kWarm;
    section.Add(recipe);
  }
  for (const int cells : {70, 100}) {
    Recipe recipe = Plain(section);
    recipe.cells = cells;
    recipe.layer_norm = true;
    section.Add(recipe);
  }
}

}  // namespace lockstep
