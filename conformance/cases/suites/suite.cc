#include "conformance/cases/suites/suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/error.h"
#include "base/words.h"
#include "conformance/cases/suites/order.h"
#include "conformance/cases/suites/sections.h"
#include "models/recipe/defects.h"
#include "models/recipe/rules.h"
#include "models/recipe/word_table.h"

namespace lockstep {
namespace {

constexpr int kSeedsPerSuiteSeed = 1000;
constexpr int kFullRounds = 6;

// From version 1 on. A version that is not here yet takes every row.
constexpr TableSizes kFrozen[] = {
    {.modes = 21, .value_patterns = 20, .scale_patterns = 13, .defects = 32},
    {.modes = 42, .value_patterns = 25, .scale_patterns = 13, .defects = 38}};

TableSizes TablesOf(int version) {
  return version <= std::ssize(kFrozen) ? kFrozen[version - 1] : TableSizes();
}

void InvalidModels(Section& section) {
  for (const std::string_view defect : DefectNames(section.mode, section.tables.defects)) {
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

std::vector<SectionEntry> SectionsOf(Mode mode) {
  switch (FamilyOf(mode)) {
    case Family::kAdd:
      return AddSections();
    case Family::kRnn:
    case Family::kLstm:
      return SequenceSections();
  }
}

// Version 3's own sections come last, so that the other cases keep their places and their shards.
using Parts = std::array<std::vector<Recipe>, 2>;

// The first round is the gate, so the full suite holds it.
void AddRound(int version, int round, Parts& parts) {
  const TableSizes tables = TablesOf(version);
  for (const ModeInfo& info : std::span(kModes).first(tables.modes)) {
    std::vector<SectionEntry> entries = SectionsOf(info.mode);
    if (round == 0) entries.push_back({"invalid", InvalidModels});
    for (const auto& [name, fill, since, stride] : entries) {
      std::vector<Recipe>& recipes = parts[since >= 3];
      Section section(info.mode, version, round > 0, tables,
                      Random(round).Fork(ModeName(info.mode)).Fork(name), recipes);
      const size_t start = recipes.size();
      if (since <= version) fill(section);
      // At random, since a section's loops have short periods. An empty case costs nothing.
      const auto is_spared = [&](const Recipe& recipe) {
        return !section.random.OneIn(stride) && recipe.batch.size * recipe.steps.size > 0;
      };
      if (section.sparing())
        recipes.erase(
            std::remove_if(recipes.begin() + static_cast<int64_t>(start), recipes.end(), is_spared),
            recipes.end());
    }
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
  if (FamilyOf(recipe.mode) == Family::kLstm && !costly && random.OneIn(2))
    recipe.calls.push_back(CallKind::kQuiet);
}

}  // namespace

void Section::Add(Recipe recipe) {
  recipe.seed = random.Between(0, kSeedsPerSuiteSeed - 1);
  recipe.memory =
      random.Pick({Placement::kEnd, Placement::kEnd, Placement::kStart, Placement::kOdd});
  ++count_;
  recipe.of_version_1 = version == 1;
  if (version > 1 && recipe.invalid.empty()) MakeHarder(recipe, since_version_2_);
  recipes_.push_back(WithoutMisfits(std::move(recipe)));
}

std::vector<int> AroundPowersOfTwo(int low, int high) {
  std::vector<int> sizes;
  for (int power = low; power <= high; power *= 2) {
    sizes.insert(sizes.end(), {power - 1, power, power + 1});
  }
  return sizes;
}

std::vector<ValuePattern> ValuePatternsOf(const Section& section) {
  auto patterns = PatternsOf<ValuePattern>(section.mode, section.tables.value_patterns);
  if (HasState(OpOf(section.mode))) std::erase(patterns, ValuePattern::kNonFinite);
  return patterns;
}

std::vector<ScalePattern> ScalePatternsOf(const Section& section) {
  return PatternsOf<ScalePattern>(section.mode, section.tables.scale_patterns);
}

void AddEachFlag(Section& section, Recipe (*base)(Section&)) {
  constexpr int kCases = 4, kTries = 200;  // a flag may need others to be on or off
  for (const RecipeWord& word : RecipeWords()) {
    if (!word.IsFlag() || !word.IsOf(OpOf(section.mode))) continue;
    const int wanted = section.count() + kCases;
    for (int tried = 0; tried < kTries && section.count() < wanted; ++tried) {
      Recipe recipe = base(section);
      word.read(word.example, recipe);
      if (!word.IsDefault(WithoutMisfits(recipe))) section.Add(recipe);
    }
  }
}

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

size_t SuiteId::mode_count() const { return TablesOf(version).modes; }

std::vector<Recipe> SuiteRecipes(SuiteId suite, uint64_t seed) {
  Parts parts;
  for (int round = 0; round < (suite.full ? kFullRounds : 1); ++round)
    AddRound(suite.version, round, parts);
  std::unordered_set<std::string> seen;
  for (std::vector<Recipe>& part : parts) {
    if (suite.version > 1 && !suite.full_weight_range)
      std::erase_if(part, [](const Recipe& r) { return r.values == ValuePattern::kMinus128; });
    std::erase_if(part, [&](const Recipe& r) { return !seen.insert(RecipeText(r)).second; });
    PutNoveltyFirst(part);
  }
  std::vector<Recipe> recipes = std::move(parts[0]);
  recipes.insert(recipes.end(), parts[1].begin(), parts[1].end());
  for (Recipe& recipe : recipes) recipe.seed += seed * kSeedsPerSuiteSeed;
  return recipes;
}

CaseSource RecipeSource(const Recipe& recipe) {
  return {.name = RecipeText(recipe), .make = [recipe] { return RecipeCase(recipe); }};
}

}  // namespace lockstep
