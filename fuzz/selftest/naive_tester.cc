#include "fuzz/selftest/naive_tester.h"

#include <fmt/core.h>

#include <cmath>

#include "models/base/random.h"
#include "models/ops/validate.h"

namespace lockstep::faults {
namespace {

constexpr int kMaxWidth = 24;

void DrawAdd(Random& random, Recipe& recipe) {
  const bool broadcasts = random.OneIn(2) && recipe.mode != LOCKSTEP_ADD_INT16_SHIFT;
  for (int rank = random.Between(0, 4); rank > 0; --rank) {
    const int size = random.Between(1, 8);
    recipe.a.push_back({broadcasts && random.OneIn(3) ? 1 : size});
    recipe.b.push_back({broadcasts && random.OneIn(3) ? 1 : size});
  }
  Dimensions& shorter = random.OneIn(2) ? recipe.a : recipe.b;
  if (broadcasts && !shorter.empty() && random.OneIn(2)) shorter.erase(shorter.begin());
  recipe.constant = random.Pick({Side::kNeither, Side::kA, Side::kB});
}

void DrawSequence(Random& random, Recipe& recipe) {
  recipe.batch = {random.Between(1, 4)};
  recipe.steps = {random.Between(1, 5)};
  recipe.inputs = random.Between(1, kMaxWidth);
  recipe.cells = random.Between(1, kMaxWidth);
  if (random.OneIn(2)) recipe.outputs = random.Between(1, kMaxWidth);
  for (bool* option : {&recipe.time_major, &recipe.cifg, &recipe.peephole, &recipe.proj_bias,
                       &recipe.layer_norm, &recipe.diagonal}) {
    *option = random.OneIn(2);
  }
  for (float* clip : {&recipe.cell_clip, &recipe.proj_clip}) {
    if (random.OneIn(2)) *clip = static_cast<float>(random.Uniform(0.1, 4));
  }
  recipe.cell_exponent = random.Between(-15, -9);
}

double FixedTolerance(Mode mode) {
  if (IsHybrid(mode)) return 0.0157651;
  if (Info(mode).numerics == Numerics::kFloat) return 1e-5;
  return IsQuantized(mode) && OpOf(mode) == Op::kAdd ? 1 : 0;
}

}  // namespace

std::vector<Recipe> UniformRecipes(size_t count, uint64_t seed) {
  Random random = Random(seed).Fork("baseline");
  std::vector<Recipe> recipes;
  while (recipes.size() < count) {
    Recipe recipe(random.Pick(kModes).mode);
    recipe.activation = static_cast<Activation>(random.Between(0, LOCKSTEP_TANH));
    recipe.seed = random.Next();
    (OpOf(recipe.mode) == Op::kAdd ? DrawAdd : DrawSequence)(random, recipe);
    recipes.push_back(WithoutMisfits(recipe));
  }
  return recipes;
}

std::optional<Failure> JudgeByFixedTolerance(const Case& test, const Expectation& expected,
                                             const Outcome& outcome) {
  if (outcome.ending != Ending::kCompleted) return Failure{FailureKind::kError, outcome.message};
  const double tolerance = FixedTolerance(ModeOf(test.model).value());
  for (size_t call = 0; call < expected.calls.size(); ++call) {
    for (size_t output = 0; output < expected.calls[call].outputs.size(); ++output) {
      const Array& wanted = expected.calls[call].outputs[output];
      const Array& got = outcome.calls[call].outputs[output];
      for (int64_t i = 0, count = got == wanted ? 0 : wanted.size(); i < count; ++i) {
        const bool right = tolerance == 0 ? got.GetInteger(i) == wanted.GetInteger(i)
                                          : std::fabs(got.Get(i) - wanted.Get(i)) <= tolerance;
        if (right) continue;
        return Failure{FailureKind::kValue, fmt::format("element {}: got {}, expected {}", i,
                                                        got.ElementText(i), wanted.ElementText(i))};
      }
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::faults
