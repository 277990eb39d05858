#include "fuzz/campaign/finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/words.h"
#include "models/ops/sizes.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep::fuzz {
namespace {

void AddCounts(const Finding& from, Finding& to) {
  to.modes.insert(from.modes.begin(), from.modes.end());
  to.failures += from.failures;
  to.shrunk += from.shrunk;
}

}  // namespace

std::string Finding::Key() const {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", target, KernelFamily(bug.mode), bug.symptom,
                     bug.off_by_one, static_cast<int>(bug.recurrence), Join(bug.needs, " "),
                     static_cast<int>(bug.deviation));
}

bool Finding::IsSmallerThan(const Finding& other) const {
  const auto size = [](const Finding& finding) {
    return std::tuple(finding.elements, finding.recipe.size(), std::string_view(finding.recipe));
  };
  return size(*this) < size(other);
}

Finding MakeFinding(const std::string& target, const Shrunk& shrunk) {
  const Recipe& recipe = shrunk.recipe;
  return {.target = target,
          .bug = BugSigns::Of(shrunk, WholeTraitsOf(recipe)),
          .recipe = RecipeText(recipe),
          .elements = IsGraph(recipe) ? Work(recipe) : ElementCount(RecipeCase(recipe).model),
          .message = shrunk.failure.message,
          .modes = {std::string(Info(recipe.mode).name)},
          .failures = 1,
          .shrunk = 1};
}

void Findings::Add(const Finding& finding) {
  const auto [place, is_new] = variants_.try_emplace(finding.Key(), finding);
  if (is_new) return;
  Finding& kept = place->second;
  // Only the first to find a case looks for its matches.
  if (kept.recipe == finding.recipe && kept.matches.empty()) kept.matches = finding.matches;
  AddCounts(finding.IsSmallerThan(kept) ? std::exchange(kept, finding) : finding, kept);
}

bool Findings::Holds(const Finding& finding) const {
  const auto known = variants_.find(finding.Key());
  return known != variants_.end() && !finding.IsSmallerThan(known->second);
}

bool Findings::Absorb(const std::string& target, const Recipe& recipe, const Traits& traits,
                      const Failure& failure) {
  const BugSigns seen = BugSigns::Of({recipe, failure}, traits);
  for (auto& [key, known] : variants_) {
    // A second bug may hide behind the first, and only shrinking would show it.
    const int enough = IsFatal(failure.kind)                                      ? 1
                       : known.bug.off_by_one != IsOffByOne(failure, recipe.mode) ? 6
                                                                                  : 3;
    if (known.target == target && AreAlike(known.bug, seen) && known.shrunk >= enough &&
        std::ranges::includes(seen.has, known.bug.needs)) {
      known.modes.emplace(Info(recipe.mode).name);
      ++known.failures;
      return true;
    }
  }
  return false;
}

std::vector<Finding> Findings::Distinct() const {
  std::vector<Finding> all, distinct;
  for (const auto& [key, finding] : variants_) all.push_back(finding);
  std::ranges::sort(
      all, {}, [](const Finding& finding) { return std::pair(finding.bug.Rank(), finding.Key()); });
  for (Finding& finding : all) {
    const auto cause = std::ranges::find_if(distinct, [&](const Finding& known) {
      return known.target == finding.target && Explains(known.bug, finding.bug);
    });
    if (cause == distinct.end()) {
      distinct.push_back(std::move(finding));
    } else {
      AddCounts(finding, *cause);
    }
  }
  std::ranges::sort(distinct, {}, &Finding::Key);
  return distinct;
}

std::string TriggerText(const Finding& finding) {
  std::string text =
      fmt::format("{} {}", IsOfGraph(finding.bug) ? kGraphTrait : OperatorOf(finding.bug.mode).name,
                  Join(finding.modes, "|"));
  for (const std::string& word : finding.bug.needs) {
    if (word != kGraphTrait) text += ' ' + word;
  }
  return text;
}

}  // namespace lockstep::fuzz
