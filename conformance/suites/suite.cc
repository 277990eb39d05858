#include "conformance/suites/suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "conformance/suites/order.h"
#include "conformance/suites/sections.h"
#include "models/base/error.h"
#include "models/base/words.h"
#include "models/recipe/defects.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

constexpr int kSeedsPerSuiteSeed = 1000;
constexpr int kFullRounds = 6;

void InvalidModels(Section& section) {
  for (const std::string_view defect : DefectNames(section.mode)) {
    Recipe recipe(section.mode);
    recipe.a = recipe.b = Known({2, 3});
    recipe.batch = {2};
    recipe.steps = {3};
    recipe.inputs = 4;
    recipe.cells = 5;
    recipe.invalid = defect;
    section.Add(recipe);
  }
}

// The first round is the gate, so the full suite holds it.
void AddRound(int round, std::vector<Recipe>& recipes) {
  for (const ModeInfo& info : kModes) {
    std::vector<SectionEntry> entries = info.op == Op::kAdd ? AddSections() : SequenceSections();
    if (round == 0) entries.push_back({"invalid", InvalidModels});
    for (const auto& [name, fill] : entries) {
      Section section(info.mode, round > 0, Random(round).Fork(ModeName(info.mode)).Fork(name),
                      recipes);
      fill(section);
    }
  }
}

template <typename Pattern>
std::vector<Pattern> PatternsOf(Mode mode, Pattern last) {
  std::vector<Pattern> patterns;
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    if (Fits(static_cast<Pattern>(index), mode)) patterns.push_back(static_cast<Pattern>(index));
  }
  return patterns;
}

}  // namespace

void Section::Add(Recipe recipe) {
  recipe.seed = random.Between(0, kSeedsPerSuiteSeed - 1);
  recipe.memory =
      random.Pick({Placement::kEnd, Placement::kEnd, Placement::kStart, Placement::kOdd});
  ++count_;
  recipes_.push_back(WithoutMisfits(std::move(recipe)));
}

std::vector<int> AroundPowersOfTwo(int low, int high) {
  std::vector<int> sizes;
  for (int power = low; power <= high; power *= 2) {
    sizes.insert(sizes.end(), {power - 1, power, power + 1});
  }
  return sizes;
}

// These name version 1's last patterns, so that a new pattern does not change it.
std::vector<ValuePattern> ValuePatternsOf(Mode mode) {
  std::vector<ValuePattern> patterns = PatternsOf(mode, ValuePattern::kPlateau);
  if (OpOf(mode) != Op::kAdd) std::erase(patterns, ValuePattern::kNonFinite);
  return patterns;
}

std::vector<ScalePattern> ScalePatternsOf(Mode mode) {
  return PatternsOf(mode, ScalePattern::kUnlike);
}

SuiteId SuiteId::Parse(std::string_view text) {
  const std::string folded = Folded(text);
  for (const bool full : {false, true}) {
    if (folded == (full ? "full" : "gate")) return {full};
    for (int version = 1; version <= kLatestSuiteVersion; ++version) {
      if (folded == SuiteId{full, version}.Text()) return {full, version};
    }
  }
  throw InputError(fmt::format("no suite '{}': there are gate and full, with versions up to @{}",
                               text, kLatestSuiteVersion));
}

std::string SuiteId::Text() const { return fmt::format("{}@{}", full ? "full" : "gate", version); }

std::vector<Recipe> SuiteRecipes(SuiteId suite, uint64_t seed) {
  std::vector<Recipe> recipes;
  for (int round = 0; round < (suite.full ? kFullRounds : 1); ++round) AddRound(round, recipes);
  std::unordered_set<std::string> seen;
  std::erase_if(recipes, [&](const Recipe& r) { return !seen.insert(RecipeText(r)).second; });
  PutNoveltyFirst(recipes);
  for (Recipe& recipe : recipes) recipe.seed += seed * kSeedsPerSuiteSeed;
  return recipes;
}

CaseSource RecipeSource(const Recipe& recipe) {
  return {.name = RecipeText(recipe), .make = [recipe] { return RecipeCase(recipe); }};
}

}  // namespace lockstep
