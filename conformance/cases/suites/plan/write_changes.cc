// Prints published/changes@3, to be packed with `zstd -19`. A line drops a case of gate@2 by its
// position, or adds one for all targets, or for those that promise more.
#include <fmt/core.h>

#include <algorithm>

#include "conformance/cases/suites/next_version.h"
#include "conformance/cases/suites/plan/plan.h"
#include "conformance/cases/suites/published.h"
#include "models/recipe/recipe_sizes.h"

using namespace lockstep;

static void ChooseTellingSeed(Recipe& recipe, Random& random) {
  for (int tries = 0; tries < 24; ++tries) {
    recipe.seed = random.Between(0, kSeedsPerSuiteSeed - 1);
    if (tries == 12) recipe.scales = ScalePattern::kTypical;
    if (IsTelling(recipe)) return;
  }
}

int main() {
  const std::vector<Recipe> published = SuiteRecipes({.version = 2});
  std::vector<Recipe> open;
  for (const std::string& name : AddedCases(PublishedList({.version = 2}), {}))
    open.push_back(ParseRecipe(name));
  int64_t count[2] = {}, work[2] = {};
  for (const ModeInfo& info : kModes) {
    const auto is_of_mode = [&](const Recipe& r) {
      return r.mode == info.mode && r.invalid.empty();
    };
    std::vector<Recipe> gate;
    std::vector<size_t> positions;
    for (size_t position = 0; position < published.size(); ++position) {
      if (is_of_mode(published[position]))
        gate.push_back(published[position]), positions.push_back(position);
    }
    if (gate.empty()) std::ranges::copy_if(open, std::back_inserter(gate), is_of_mode);
    Random random = Random(3).Fork(ModeName(info.mode));
    std::vector<Recipe> added = ProductionCases(gate, random.Fork("production"));
    std::ranges::move(GapCases(gate, random.Fork("gaps")), std::back_inserter(added));
    std::vector<Recipe> for_all;
    for (Recipe& recipe : added) {
      ChooseTellingSeed(recipe, random);
      const bool needs_micro =
          recipe.mode == LOCKSTEP_LSTM_INT8 && recipe.layer.cell_exponent < -15;
      const bool needs_range = recipe.values == ValuePattern::kMinus128;
      fmt::print("{}:{}\n",
                 needs_micro   ? "micro"
                 : needs_range ? "minus128"
                               : "all",
                 RecipeText(recipe));
      if (!needs_micro && !needs_range)
        for_all.push_back(recipe), ++count[0], work[0] += Work(recipe);
    }
    for (const size_t index : positions.empty() ? positions : RepeatingCases(gate, for_all)) {
      fmt::print("drop:{}\n", positions[index]);
      ++count[1], work[1] += Work(gate[index]);
    }
  }
  fmt::print(stderr, "{} cases of {} work come, and {} of {} go\n", count[0], work[0], count[1],
             work[1]);
}
