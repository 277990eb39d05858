#include "conformance/shrink/shrink_groups.h"

#include <fmt/core.h>

#include "conformance/shrink/failure_folder.h"
#include "conformance/shrink/shrink_case.h"
#include "conformance/shrink/shrink_recipe.h"
#include "models/base/error.h"
#include "models/base/parallel.h"
#include "models/base/text.h"
#include "models/ops/sizes.h"

namespace lockstep {
namespace {

// Each takes a bounded number of tries, so this bounds the whole.
constexpr size_t kMaxGroupsPerTarget = 64;

std::optional<Recipe> OwnRecipe(const Case& test) {
  if (!LooksLikeRecipe(test.name)) return std::nullopt;
  try {
    const Recipe recipe = ParseRecipe(test.name);
    if (RecipeText(recipe) == test.name) return recipe;
  } catch (const InputError&) {
    // A file whose name starts like a recipe.
  }
  return std::nullopt;
}

// Most failures do not depend on a model's own values, and a recipe replays without its file.
std::optional<Shrunk> ShrinkLookalike(Replayer& replayer, const Case& test,
                                      const Failure& failure) {
  std::optional<Recipe> recipe = RecipeLike(test);
  if (!recipe) return std::nullopt;
  Search search(replayer, failure, recipe->mode, {});
  for (const ValuePattern values :
       {ValuePattern::kUniform, ValuePattern::kTies, ValuePattern::kExtremes}) {
    recipe->values = values;
    const MaybeFailure alike = search.Try(*recipe);
    if (!alike) continue;
    std::optional<Shrunk> shrunk = Shrink(replayer, *recipe, *alike);
    if (shrunk && ElementCount(RecipeCase(shrunk->recipe).model) < ElementCount(test.model))
      return shrunk;
    break;
  }
  return std::nullopt;
}

void ShrinkGroup(Replayer& replayer, const CaseResults& example, const Case& test,
                 const std::string& out, FailureGroup& group) {
  const Failure& failure = *example.verdicts[group.target].failure;
  std::optional<Recipe> own = OwnRecipe(test);
  const std::optional<Shrunk> shrunk = own            ? Shrink(replayer, *own, failure)
                                       : example.mode ? ShrinkLookalike(replayer, test, failure)
                                                      : std::nullopt;
  // Another seed alone makes nothing simpler.
  if (shrunk && own) own->seed = shrunk->recipe.seed;
  if (shrunk && shrunk->recipe != own) {
    group.shrunk_case = RecipeText(shrunk->recipe);
    group.shrunk_message = shrunk->failure.message;
  }
  if (out.empty()) return;

  const std::string& target = replayer.record().info.name;
  const Case smallest = shrunk ? RecipeCase(shrunk->recipe) : test;
  const std::string dir =
      fmt::format("{}/{}", out, FolderName(target, smallest.name, example.mode, group.kind));
  const std::string message =
      WriteFailureFolder(dir, replayer, smallest, shrunk ? shrunk->failure : failure);
  if (!shrunk) group.shrunk_case = dir, group.shrunk_message = message;
}

}  // namespace

void ShrinkGroups(const std::vector<CaseSource>& sources, TargetPool& pool, const std::string& out,
                  Report& report) {
  std::vector<FailureGroup*> chosen;
  std::vector<size_t> counts(report.targets.size());
  for (FailureGroup& group : report.groups) {
    if (group.confirmation == Confirmation::kConfirmed &&
        ++counts[group.target] <= kMaxGroupsPerTarget) {
      chosen.push_back(&group);
    }
  }
  ForEachInParallel(std::ssize(chosen), pool.jobs(), [&](int job, int64_t index) {
    FailureGroup& group = *chosen[index];
    const CaseResults& example = report.cases[group.example];
    Replayer replayer(pool.records()[group.target], pool.Get(job, group.target));
    try {
      ShrinkGroup(replayer, example, sources[example.position].make(), out, group);
    } catch (const InputError& error) {
      // The failure is known, and the other groups may yet be shrunk.
      if (pool.stop()) throw;
      Say(fmt::format("lockstep: {}", error.what()));
    }
    return true;
  });
}

}  // namespace lockstep
