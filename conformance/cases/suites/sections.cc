#include "conformance/cases/suites/sections.h"

#include <unordered_set>

#include "conformance/cases/suites/order.h"
#include "models/recipe/defects.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

constexpr int kFullRounds = 6;

void InvalidModels(Section& section) {
  for (const std::string_view defect : DefectNames(section.mode)) {
    Recipe recipe =
        ParseRecipe(ModeName(section.mode) + ForKindOf(section.mode, " a=2x3", " b=2 i=4 c=5"));
    recipe.invalid = defect;
    section.Add(recipe);
  }
}

void MakeHarder(Recipe& recipe, Random& random) {
  const bool costly = IsCostly(recipe) || recipe.calls.size() > 8;
  // A second operator about doubles a case's cost, and a twin is as large as the case.
  using enum Host;
  const Host host =
      IsHuge(recipe)
          ? kMoving
          : random.Pick({costly ? kDecoy : kTwin, kDecoy, kArena, kArena, kMoving, kMoving});
  if (recipe.host != Host::kPlain) return;
  recipe.host = host;
  // It shows the last c in y. Half go without, for the targets that take only one call.
  if (IsLstm(recipe.mode) && !costly && random.OneIn(2)) recipe.calls.push_back(CallKind::kQuiet);
}

}  // namespace

void Section::Add(Recipe recipe) {
  recipe.seed = random.Between(0, kSeedsPerSuiteSeed - 1);
  recipe.memory =
      random.Pick({Placement::kEnd, Placement::kEnd, Placement::kStart, Placement::kOdd});
  if (recipe.invalid.empty()) MakeHarder(recipe, hosts_);
  recipes_.push_back(WithoutMisfits(std::move(recipe)));
}

std::vector<Recipe> GeneratedRecipes(bool full, int published_modes) {
  std::vector<Recipe> recipes;
  // The first round is the gate's, so the full suite holds it.
  for (int round = 0; round < (full ? kFullRounds : 1); ++round) {
    for (const ModeInfo& info : kModes) {
      std::vector<SectionEntry> entries = ForKindOf(info.mode, BinarySections, RecurrentSections)();
      if (round == 0) entries.push_back({"invalid", InvalidModels});
      for (const auto& [name, fill, for_published_modes] : entries) {
        Section section(info.mode, round > 0, Random(round).Fork(ModeName(info.mode)).Fork(name),
                        recipes);
        if (for_published_modes || info.mode >= published_modes) fill(section);
      }
    }
  }
  std::unordered_set<std::string> seen;
  std::erase_if(recipes, [&](const Recipe& r) { return !seen.insert(RecipeText(r)).second; });
  PutNoveltyFirst(recipes);
  return recipes;
}

}  // namespace lockstep
