#include "fuzz/properties/chosen_recipe.h"

#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

template <typename Enum>
Enum ChooseOf(size_t count, const Pick& choose) {
  return static_cast<Enum>(choose(0, static_cast<int>(count) - 1));
}

bool Rarely(const Pick& choose) { return choose(0, 4) == 4; }

void ChooseAdd(const Pick& choose, Recipe& recipe) {
  const bool broadcasts = recipe.mode != LOCKSTEP_ADD_INT16_SHIFT;
  const int rank = choose(0, kMaxRank);
  for (int axis = 0; axis < rank; ++axis) {
    const Dimension whole = {choose(1, axis + 1 == rank ? 70 : rank > 4 ? 2 : 4), Rarely(choose)};
    const int repeating = broadcasts ? choose(0, 3) : 0;
    recipe.a.push_back(repeating == 2 ? Dimension() : whole);
    recipe.b.push_back(repeating == 3 ? Dimension() : whole);
  }
  if (broadcasts && Rarely(choose)) {
    Dimensions& shorter = choose(0, 1) ? recipe.a : recipe.b;
    shorter.erase(shorter.begin(), shorter.begin() + choose(0, rank));
  }
  recipe.same = Rarely(choose);
  recipe.constant = ChooseOf<Side>(3, choose);
  recipe.in_place = ChooseOf<Side>(3, choose);
  recipe.pot_flag = choose(0, 1);
}

void ChooseSequence(const Pick& choose, Recipe& recipe) {
  recipe.batch = {choose(1, 5), Rarely(choose)};
  recipe.steps = {choose(1, 7), Rarely(choose)};
  recipe.inputs = choose(1, 36);
  recipe.cells = choose(1, 36);
  recipe.outputs = choose(0, 1) ? choose(1, 20) : 0;
  for (bool* common : {&recipe.time_major, &recipe.cifg, &recipe.peephole, &recipe.proj_bias,
                       &recipe.layer_norm}) {
    *common = choose(0, 1);
  }
  for (bool* rare : {&recipe.fed_weights, &recipe.diagonal, &recipe.half_diagonal, &recipe.inputs20,
                     &recipe.ignored_inputs, &recipe.flat_state}) {
    *rare = Rarely(choose);
  }
  constexpr float kClips[] = {0, 0.25f, 0.8f, 10};
  recipe.cell_clip = kClips[choose(0, 3)];
  recipe.proj_clip = kClips[choose(0, 3)];
  recipe.cell_exponent = choose(-15, -9);
}

}  // namespace

Recipe ChosenRecipe(Mode mode, const Pick& choose) {
  Recipe recipe(mode);
  (OpOf(mode) == Op::kAdd ? ChooseAdd : ChooseSequence)(choose, recipe);
  if (choose(0, 1)) recipe.activation = ChooseOf<Activation>(std::size(kActivationNames), choose);
  if (choose(0, 1)) recipe.values = ChooseOf<ValuePattern>(std::size(kValuePatternNames), choose);
  if (choose(0, 1)) recipe.scales = ChooseOf<ScalePattern>(std::size(kScalePatternNames), choose);
  if (choose(0, 1)) recipe.zeros = ChooseOf<ZeroPattern>(std::size(kZeroPatternNames), choose);
  recipe.calls.resize(choose(1, 3));
  for (CallKind& call : recipe.calls) call = ChooseOf<CallKind>(std::size(kCallKindNames), choose);
  recipe.memory = ChooseOf<Placement>(3, choose);
  recipe.seed = choose(0, 0xffff);
  return WithoutMisfits(recipe);
}

}  // namespace lockstep
