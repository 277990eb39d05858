#include "conformance/cases/suites/graph_suite.h"

#include <fmt/core.h>

#include <set>

#include "conformance/cases/suites/next_version.h"
#include "models/recipe/generator.h"
#include "models/recipe/graph_modes.h"
#include "models/recipe/kind.h"

namespace lockstep {
namespace {

constexpr int kGraphRoundsInFull = 8;

// Between them they have scalars, constants with equal bytes, and options that are all zero.
constexpr std::string_view kInEachStyle[] = {
    "add float32 a=2x3 b=3 const=b",
    "add int8 a=2x3 b=scalar const=b",
    "add int16 a=5 const=a",
    "sub float32 a=scalar b=7 const=a",
    "mul float32 a=2x3 b=scalar",
    "mul int8 a=2x5 b=5 const=b",
    "fc float b=2 i=5 c=3",
    "fc hybrid-asym b=2 i=8 c=3",
    "fc int8 b=2 i=5 c=3 per_channel",
    "fc 16x8 b=2 i=5 c=3 untyped",
    "tanh float32 a=scalar",
    "logistic int8 a=9",
    "quantize int8 a=9",
    "rnn float b=2 t=3 i=4 c=4 shared",
    "lstm float b=2 t=3 i=4 c=4 shared",
    "lstm int8 b=2 t=3 i=4 c=4 shared",
    "graph float motif=constants b=2 c=3",
    "graph float motif=mul-add b=2 c=9 act=relu",
    "gru float form=step b=2 t=2 i=3 c=3",
    "gru int8 form=unrolled b=2 t=2 i=3 c=3",
    "lstm float form=unrolled b=2 t=2 i=3 c=3 torch",
    "lstm float form=loop b=2 t=2 i=3 c=3 last_only state=variables"};

// Many steps, and the sizes that real models have.
constexpr std::string_view kAimedLayers[] = {"form=unrolled t=100 i=3 c=4",
                                             "form=loop t=100 i=3 c=4",
                                             "form=step t=100 i=3 c=4",
                                             "form=unrolled b=2 t=3 i=40 c=64 torch",
                                             "form=step t=3 i=80 c=128 weights=bell",
                                             "form=step b=4 t=2 i=64 c=96 state=variables"};

bool IsCommon(Mode arithmetic) {
  return arithmetic == LOCKSTEP_FC_FLOAT || arithmetic == LOCKSTEP_FC_INT8;
}

using Pairs = std::set<std::pair<int, int>>;

Pairs PairsOfChoices(const Recipe& recipe, const Pairs& known) {
  Pairs pairs;
  std::vector<int> choices;
  for (const RecipeWord& word : kGraphRecipes.words) {
    if (word.kind == WordKind::kValues && word.name != "calls") continue;
    const int choice = static_cast<int>(choices.size()) * kMaxWordLevel + word.level(recipe);
    for (const int earlier : choices) {
      if (!known.contains({earlier, choice})) pairs.emplace(earlier, choice);
    }
    choices.push_back(choice);
  }
  return pairs;
}

// Each is the best of a few draws, by the pairs of choices that none before it has.
void AddVariedLayers(const Recipe& plain, Random& random, std::vector<Recipe>& recipes) {
  constexpr int kDraws = 8;
  Pairs known;
  for (int count = IsCommon(plain.mode) ? 48 : 20; count > 0; --count) {
    Recipe& best = recipes.emplace_back();
    Pairs gain;
    for (int draw = 0; draw < kDraws; ++draw) {
      Recipe recipe = RandomRecipe(Chooser::From(random), plain, kWorkOfGraph * kDefaultWork);
      if (Pairs pairs = PairsOfChoices(recipe, known); draw == 0 || pairs.size() > gain.size())
        best = std::move(recipe), gain = std::move(pairs);
    }
    known.merge(gain);
  }
}

void AddMotifs(Recipe recipe, Random& random, std::vector<Recipe>& recipes) {
  for (size_t motif = 0; motif < std::size(kMotifNames); ++motif) {
    recipe.graph.motif = static_cast<Motif>(motif);
    if (IsHybrid(recipe.mode) && !HasDense(recipe.graph.motif)) continue;
    for (int variant = 0; variant < (IsCommon(recipe.mode) ? 5 : 2); ++variant) {
      // With as many rows as columns, a constant along the wrong axis fits too.
      recipe.layer.cells = variant == 4 ? 4 : random.Between(5, 33);
      recipe.layer.batch = {variant == 4   ? 4
                            : variant == 1 ? 1
                                           : random.Between(2, 3),
                            variant == 3};
      recipe.layer.inputs = random.Between(3, 20);
      recipe.graph.swapped = variant % 2 == 1;
      recipe.activation = variant == 2 ? LOCKSTEP_RELU : LOCKSTEP_NONE;
      recipe.dense.per_channel = random.OneIn(2);
      recipe.calls.assign(2, CallKind::kRun);
      recipes.push_back(WithoutMisfits(recipe));
    }
  }
}

void AddGraphRound(int round, std::vector<Recipe>& recipes) {
  Random random = Random(round).Fork("graphs");
  const size_t first = recipes.size();
  for (size_t style = 1; style < std::size(kFileStyleNames); ++style) {
    for (const std::string_view text : kInEachStyle)
      recipes.emplace_back(ParseRecipe(text)).file_style = static_cast<FileStyle>(style);
  }
  for (int mode = kAllModeCount - 1; mode >= kModeCount; --mode) {
    const Recipe plain = RecipeOfMode(mode);
    if (plain.graph.cell == GraphCell::kMotif) {
      AddMotifs(plain, random, recipes);
      continue;
    }
    AddVariedLayers(plain, random, recipes);
    for (const std::string_view words :
         std::span(kAimedLayers).first(IsCommon(plain.mode) ? std::size(kAimedLayers) : 0))
      recipes.push_back(
          ParseRecipe(fmt::format("{} {} {}", CellName(plain), Info(plain.mode).name, words)));
  }
  // Each round has seeds of its own, so that none repeats a case.
  for (Recipe& recipe : std::span(recipes).subspan(first))
    recipe.seed =
        random.Between(0, kSeedsPerSuiteSeed / kGraphRoundsInFull - 1) * kGraphRoundsInFull + round;
}

}  // namespace

std::vector<Recipe> GraphSuite(bool full) {
  std::vector<Recipe> recipes;
  for (int round = 0; round < (full ? kGraphRoundsInFull : 1); ++round)
    AddGraphRound(round, recipes);
  return recipes;
}

}  // namespace lockstep
