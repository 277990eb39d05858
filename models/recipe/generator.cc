#include "models/recipe/generator.h"

#include <algorithm>
#include <utility>

#include "models/recipe/defects.h"
#include "models/recipe/kind.h"

namespace lockstep {
namespace {

constexpr int64_t kLargestBudget = int64_t{1} << 26;  // which keeps every case within size_limits.h

std::vector<const RecipeWord*> DrawnWords(const Recipe& recipe) {
  std::vector<const RecipeWord*> words;
  for (const RecipeWord& word : KindOf(recipe).words) {
    if (word.draw && word.IsOf(OpOf(recipe.mode))) words.push_back(&word);
  }
  return words;
}

// Cutting sizes at random, and not the largest first, leaves cases that are long in one direction.
Recipe Finished(Recipe recipe, const Chooser& choose, int64_t budget) {
  recipe.seed = choose.Between(0, 999'999'999);
  recipe = WithoutMisfits(std::move(recipe));
  const std::vector<SizeGroup> groups = KindOf(recipe).size_groups();
  while (Work(recipe) > std::min(budget, kLargestBudget)) {
    std::vector<std::vector<int*>> large;
    for (const SizeGroup& group : groups) {
      std::vector<int*> sizes = group(recipe);
      const auto is_listed = [&](const std::vector<int*>& earlier) {
        return std::ranges::count(earlier, sizes[0]) > 0;
      };
      if (!sizes.empty() && *sizes[0] > 1 && std::ranges::none_of(large, is_listed))
        large.push_back(std::move(sizes));
    }
    if (large.empty()) break;
    const std::vector<int*> one = choose.Pick(large), other = choose.Pick(large);
    const std::vector<int*>& larger = *one[0] > *other[0] ? one : other;
    const int smaller = *larger[0] / 2 + (*larger[0] > 4 ? choose.Between(0, 1) : 0);
    for (int* size : larger) *size = smaller;
  }
  return WithoutMisfits(std::move(recipe));
}

}  // namespace

Recipe RandomRecipe(const Chooser& choose, Mode mode, int64_t budget) {
  return RandomRecipe(choose, Recipe(mode), budget);
}

Recipe RandomRecipe(const Chooser& choose, Recipe recipe, int64_t budget) {
  for (const RecipeWord* word : DrawnWords(recipe)) word->draw(recipe, choose);
  return Finished(std::move(recipe), choose, budget);
}

Recipe Enlarged(Recipe recipe, const Chooser& choose) {
  const int64_t budget = kLargestBudget >> choose.Between(1, 5);
  const std::vector<SizeGroup> groups = KindOf(recipe).size_groups();
  const bool by_calls = choose.OneIn(6);
  SizeGroup group = choose.Pick(groups);
  for (int tries = 0; tries < 8 && group(recipe).empty(); ++tries) group = choose.Pick(groups);
  for (Recipe larger = recipe;; recipe = larger) {
    const int more = choose.Between(0, 1);
    if (by_calls) {
      larger.calls.resize(2 * larger.calls.size() + more, CallKind::kRun);
    } else {
      for (int* size : group(larger)) *size = 2 * *size + more;
    }
    if (larger == recipe || Work(larger) > budget || !RecipeProblem(larger).empty()) return recipe;
  }
}

Recipe Mutated(Recipe recipe, const Chooser& choose, int64_t budget) {
  if (recipe.binary.same) recipe.binary.b = recipe.binary.a;
  recipe.invalid.clear();
  const std::vector<const RecipeWord*> words = DrawnWords(recipe);
  for (int changes = choose.Between(1, 4); changes > 0; --changes)
    choose.Pick(words)->draw(recipe, choose);
  return Finished(std::move(recipe), choose, budget);
}

Recipe WithRandomDefect(Recipe recipe, const Chooser& choose) {
  if (std::exchange(recipe.binary.same, false)) recipe.binary.b = recipe.binary.a;
  recipe.invalid = choose.Pick(DefectNames(recipe.mode));
  return recipe;
}

}  // namespace lockstep
