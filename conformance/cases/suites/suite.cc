#include "conformance/cases/suites/suite.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/words.h"
#include "conformance/cases/suites/published.h"
#include "models/lowered/lowered.h"

namespace lockstep {
namespace {

// A suite's seeds lie below this, and each --seed adds it once more.
constexpr int kSeedsPerSuiteSeed = 1000;

// The seed is a recipe's last word.
void Reseed(std::string& name, uint64_t seed) {
  const size_t start = name.rfind('=') + 1;
  name.replace(start, name.npos,
               std::to_string(std::stoull(name.substr(start)) + seed * kSeedsPerSuiteSeed));
}

Case CaseNamed(const std::string& name) { return RecipeCase(ParseRecipe(name)); }

Case CaseOfVersion1(const std::string& name) {
  Case test = CaseNamed(name);
  test.of_version_1 = true;
  return test;
}

}  // namespace

SuiteId SuiteId::Parse(std::string_view text, int usual_version) {
  const std::string folded = Folded(text);
  for (const bool full : {false, true}) {
    if (folded == (full ? "full" : "gate")) return {full, usual_version};
    for (int version = 1; version <= kLatestSuiteVersion; ++version) {
      if (folded == SuiteId{full, version}.Text()) return {full, version};
    }
  }
  throw InputError(fmt::format("no suite '{}': there are gate and full, with versions up to @{}",
                               text, kLatestSuiteVersion));
}

std::string SuiteId::Text() const { return fmt::format("{}@{}", full ? "full" : "gate", version); }

std::vector<CaseSource> SuiteCases(SuiteId suite, uint64_t seed) {
  std::vector<std::string> names = PublishedList(suite);
  std::vector<CaseSource> sources;
  sources.reserve(names.size());
  for (std::string& name : names) {
    if (seed != 0) Reseed(name, seed);
    if (suite.with_graphs && (name.find(" form=") != name.npos || name.starts_with("graph "))) {
      sources.push_back(RecipeSource(ParseRecipe(name)));
    } else {
      sources.push_back({.name = std::move(name),
                         .from_recipe = suite.version == 1 ? CaseOfVersion1 : CaseNamed});
    }
  }
  return sources;
}

std::vector<Recipe> SuiteRecipes(SuiteId suite, uint64_t seed) {
  std::vector<Recipe> recipes;
  for (const CaseSource& source : SuiteCases(suite, seed))
    recipes.push_back(ParseRecipe(source.name));
  return recipes;
}

CaseSource RecipeSource(const Recipe& recipe) {
  CaseSource source = {.name = RecipeText(recipe), .from_recipe = CaseNamed};
  if (IsGraph(recipe)) source.graph = [recipe] { return GraphCaseOf(recipe); };
  return source;
}

}  // namespace lockstep
