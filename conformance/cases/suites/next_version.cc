#include "conformance/cases/suites/next_version.h"

#include <algorithm>

#include "base/random.h"
#include "conformance/cases/suites/published.h"

namespace lockstep {
namespace {

// Half the rows of x are not finite, so among this many some finite row lies beside one. An odd
// width shows a tail that reads on into the next row, and multiplies that by zero.
Recipe NonFiniteNeighbours(Mode mode, bool time_major, Random& random) {
  Recipe recipe(mode);
  recipe.values = ValuePattern::kNonFinite;
  recipe.layer = {.batch = {17},
                  .steps = {time_major ? 2 : 1},
                  .inputs = time_major ? 21 : 7,
                  .cells = random.Between(1, 12),
                  .time_major = time_major,
                  .merge_outputs = random.OneIn(3),
                  .aux = random.OneIn(2) && !time_major};
  // One call, since the state keeps a NaN, and soon no row would be left to judge.
  recipe.calls = {random.Pick({CallKind::kRun, CallKind::kWarm})};
  recipe.memory = random.Pick({Placement::kEnd, Placement::kStart, Placement::kOdd});
  recipe.host = random.Pick({Host::kTwin, Host::kDecoy, Host::kArena, Host::kMoving});
  recipe.seed = random.Between(0, kSeedsPerSuiteSeed - 1);
  return WithoutMisfits(recipe);
}

}  // namespace

std::vector<std::string> CasesLikeThoseOfAdd(const std::vector<std::string>& published, Mode mode) {
  const std::string start = std::string("add ").append(Info(mode).name).append(" ");
  std::vector<std::string> names;
  for (const std::string& name : published) {
    if (!name.starts_with(start)) continue;
    Recipe recipe = ParseRecipe(name);
    recipe.mode = mode;
    if (RecipeProblem(recipe).empty()) names.push_back(RecipeText(recipe));
  }
  return names;
}

std::vector<std::string> AddedCases(const std::vector<std::string>& published, bool full) {
  constexpr int kDrawsInGate = 2, kDrawsInFull = 12;  // the same stream, so full holds the gate
  std::vector<std::string> names;
  for (const ModeInfo& info : kModes) {
    if (IsBinary(info.mode) && info.mode >= kPublishedModes)
      std::ranges::move(CasesLikeThoseOfAdd(published, info.mode), std::back_inserter(names));
    if (!IsRecurrent(info.mode) || IsQuantized(info.mode)) continue;
    Random random = Random(0).Fork(ModeName(info.mode));
    for (int draw = 0; draw < (full ? kDrawsInFull : kDrawsInGate); ++draw)
      names.push_back(RecipeText(NonFiniteNeighbours(info.mode, draw % 2 == 1, random)));
  }
  return names;
}

}  // namespace lockstep
