// The cases that the next version adds for the recurrent operators.
#include "conformance/cases/suites/sections.h"

namespace lockstep {
namespace {

using enum CallKind;

enum class Aux : uint8_t { kNone, kForBackward, kAsWideAsX, kOtherWidth };

void SetAux(Aux form, Recipe& recipe, Random& random) {
  recipe.layer.aux = form != Aux::kNone;
  recipe.layer.aux_inputs = form == Aux::kAsWideAsX ? recipe.layer.inputs : 0;
  if (form != Aux::kOtherWidth) return;
  do {
    recipe.layer.aux_inputs = random.Between(1, 12);
  } while (recipe.layer.aux_inputs == recipe.layer.inputs);
}

void ComposeAtRandom(Recipe& recipe, Random& random) {
  // From a reset state, one step would leave R and the forget gate unseen.
  if (OperatorOf(recipe.mode).single_step && recipe.calls.size() == 1)
    recipe.calls = random.OneIn(2) ? std::vector{kWarm} : std::vector{kRun, kRun};
  if (!OperatorOf(recipe.mode).is_bidirectional()) return;
  recipe.layer.merge_outputs = random.OneIn(3);
  // Most stay without, as converters write them.
  if (random.OneIn(4)) SetAux(static_cast<Aux>(random.Between(1, 3)), recipe, random);
}

// Small sizes, and the options that a converter writes.
Recipe Plain(Section& section) {
  Random& random = section.random;
  Recipe recipe(section.mode);
  recipe.layer.batch = {random.Between(1, 3)};
  recipe.layer.steps = {random.Between(1, 5)};
  recipe.layer.inputs = random.Between(1, 12);
  recipe.layer.cells = random.Between(1, 12);
  recipe.layer.time_major = random.OneIn(2);
  if (random.OneIn(3)) recipe.layer.cell_clip = random.Pick({0.25f, 0.5f, 0.8f, 1.5f, 10.0f});
  recipe.layer.cell_exponent = random.Between(-15, -9);
  if (random.OneIn(4)) recipe.calls = {random.Pick({kRun, kWarm}), kRun};
  ComposeAtRandom(recipe, random);
  return recipe;
}

// Half the rows of x are not finite, so among this many some finite row lies beside one. An odd
// width shows a tail that reads on into the next row, and multiplies that by zero.
void NonFiniteNeighbours(Section& section) {
  if (IsQuantized(section.mode)) return;
  for (const bool time_major : {false, true}) {
    Recipe recipe = Plain(section);
    recipe.values = ValuePattern::kNonFinite;
    recipe.layer.time_major = time_major;
    recipe.layer.batch = {17};
    recipe.layer.steps = {time_major ? 2 : 1};
    recipe.layer.inputs = time_major ? 21 : 7;
    section.Add(recipe);
  }
}

}  // namespace

std::vector<SectionEntry> RecurrentSections() {
  return {{"non-finite neighbours", NonFiniteNeighbours, /*for_published_modes=*/true}};
}

}  // namespace lockstep
