#include "conformance/cases/suites/next_version.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/random.h"
#include "conformance/cases/suites/lowered_cases.h"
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

std::vector<std::string> AddedCases(const std::vector<std::string>& published, SuiteId suite) {
  constexpr int kDrawsInGate = 2, kDrawsInFull = 12;  // the same stream, so full holds the gate
  constexpr int kRoundsInFull = 4;
  std::vector<std::string> names;
  std::unordered_set<std::string> known;
  const auto add = [&](Recipe recipe) {
    if (recipe.values == ValuePattern::kMinus128 && !suite.full_weight_range)
      recipe.values = ValuePattern::kExtremes;
    if (std::string name = RecipeText(recipe); known.insert(name).second)
      names.push_back(std::move(name));
  };
  for (const ModeInfo& info : kModes) {
    if (OperatorOf(info.mode).since > kPublishedVersions) {
      if (IsBinary(info.mode))
        std::ranges::for_each(CasesLikeThoseOfAdd(published, info.mode), add);
      for (int round = 0; round < (suite.full ? kRoundsInFull : 1); ++round)
        std::ranges::for_each(AimedCases(info.mode, round), add);
    }
    if (!IsRecurrent(info.mode) || IsQuantized(info.mode)) continue;
    Random random = Random(0).Fork(ModeName(info.mode));
    for (int draw = 0; draw < (suite.full ? kDrawsInFull : kDrawsInGate); ++draw)
      add(NonFiniteNeighbours(info.mode, draw % 2 == 1, random));
  }
  return names;
}

}  // namespace lockstep
