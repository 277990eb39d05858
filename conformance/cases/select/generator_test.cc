#include "models/recipe/generator.h"

#include <gtest/gtest.h>

#include <set>

#include "conformance/cases/select/traits.h"
#include "models/ops/validate.h"
#include "models/recipe/graph_modes.h"

namespace lockstep {
namespace {

TEST(GeneratorTest, DrawsValidRecipesWithinTheBudgetThatReachEveryTrait) {
  Random random(1);
  const Chooser choose = Chooser::From(random);
  std::set<std::string> seen;
  Recipe recipe;
  for (int drawn = 0; drawn < 30000; ++drawn) {
    recipe = drawn % 3 ? Mutated(recipe, choose) : RandomRecipe(choose, random.Pick(kModes).mode);
    SCOPED_TRACE(RecipeText(recipe));
    ASSERT_EQ(RecipeProblem(recipe), "");
    ASSERT_EQ(ParseRecipe(RecipeText(recipe)), recipe);
    const Traits traits = TraitsOf(RecipeCase(recipe));
    ASSERT_FALSE(traits.Has("invalid"));
    if (!traits.Has("unknown")) ASSERT_LE(Work(recipe), kDefaultWork);
    for (const std::string_view word : traits.Words()) seen.emplace(word);
  }
  for (int drawn = 0; drawn < 1000; ++drawn) {
    const int mode = random.Between(kModeCount, kAllModeCount - 1);
    const Traits traits = TraitsOf(RandomRecipe(choose, RecipeOfMode(mode), kDefaultWork));
    for (const std::string_view word : traits.Words()) seen.emplace(word);
  }
  for (const std::string_view flag : FlagTraits()) {
    // A campaign adds these two itself.
    EXPECT_EQ(seen.contains(std::string(flag)), flag != "invalid" && flag != "file") << flag;
  }
}

TEST(GeneratorTest, KeepsToAModeAndToTheLimitsOfARecipe) {
  Random random(2);
  const Chooser choose = Chooser::From(random);
  for (int drawn = 0; drawn < 4000; ++drawn) {
    const Mode mode = kModes[drawn % kModeCount].mode;
    const Recipe recipe = RandomRecipe(choose, mode, drawn % 2 ? 0 : INT64_MAX);
    ASSERT_EQ(recipe.mode, mode);
    ASSERT_EQ(RecipeProblem(recipe), "") << RecipeText(recipe);
  }
}

TEST(GeneratorTest, ADefectCanBePlantedInAnyRecipe) {
  Random random(3);
  const Chooser choose = Chooser::From(random);
  for (int drawn = 0; drawn < 2000; ++drawn) {
    const Recipe recipe =
        WithRandomDefect(RandomRecipe(choose, random.Pick(kModes).mode, 2000), choose);
    SCOPED_TRACE(RecipeText(recipe));
    ASSERT_EQ(RecipeProblem(recipe), "");
    EXPECT_FALSE(IsValid(RecipeCase(recipe)));
  }
}

}  // namespace
}  // namespace lockstep
