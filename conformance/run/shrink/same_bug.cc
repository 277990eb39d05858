#include "conformance/run/shrink/same_bug.h"

#include <algorithm>

#include "models/ops/sizes.h"

namespace lockstep {
namespace {

// Each place where a value saturates or nears 32 bits has its own code for that, and so its own
// bugs.
std::set<std::string_view> SaturatedPlaces(const Traits& traits) {
  std::set<std::string_view> places;
  for (const std::string_view word : traits.Words()) {
    if (word.ends_with("/huge") || word.find("/far-") != word.npos) places.insert(word);
    if (word.ends_with("/above") || word.ends_with("/below"))
      places.insert(word.substr(0, word.find('/')));
  }
  return places;
}

}  // namespace

SameBug::SameBug(const CauseSearch& search, const Case& original, const Failure& failure,
                 std::string path)
    : search_(search),
      failure_(failure),
      path_(std::move(path)),
      original_(original, search.replayer.record().profile.arithmetic) {}

bool SameBug::AnyFails(const std::vector<Match>& matches, SolvedCase& solved) const {
  return std::ranges::any_of(matches, [&](const Match& match) {
    return search_.suspects.Fails(search_.job, match, search_.replayer.record(), solved);
  });
}

bool SameBug::MayBeIn(const Recipe& recipe) const {
  if (IsFatal(failure_.kind)) return true;
  SolvedCase solved(RecipeCase(recipe), search_.replayer.record().profile.arithmetic);
  if (IsQuantized(recipe.mode) && IsRecurrent(recipe.mode) && IsNumeric(failure_.kind) &&
      !std::ranges::includes(SaturatedPlaces(original_.traits()), SaturatedPlaces(solved.traits())))
    return false;
  if (AnyFails(other_bugs_, solved)) return false;
  if (path_.empty()) return true;
  const Verdict verdict = search_.replayer.Run(solved);
  if (path_ != failure_.function) return std::ranges::count(verdict.paths, path_) > 0;
  return verdict.trace && std::ranges::count(verdict.trace->blocks, failure_.block) > 0;
}

bool SameBug::RuleOut(const std::vector<Match>& matches) {
  if (matches.empty() || !IsNumeric(failure_.kind) || Work(original_.test()) > kMaxSuspectedWork ||
      AnyFails(matches, original_))
    return false;
  other_bugs_.insert(other_bugs_.end(), matches.begin(), matches.end());
  return true;
}

}  // namespace lockstep
