#include "conformance/judge/hints.h"

#include <algorithm>

namespace lockstep {
namespace {

// The profile with one switch flipped and then with two, and last with a coarse one.
std::vector<Profile> Neighbours(Mode mode, const Profile& profile) {
  std::vector<Profile> ones, twos, coarse;
  for (const Switch& key : Switches()) {
    // To take an allowance away never makes a case pass.
    if (!key.matters(mode) || (key.effect != Switch::kOther && key.IsChanged(profile))) continue;
    for (Profile earlier : key.effect == Switch::kCoarse ? std::vector<Profile>() : ones) {
      key.Flip(earlier);
      twos.push_back(earlier);
    }
    key.Flip((key.effect == Switch::kCoarse ? coarse : ones).emplace_back(profile));
  }
  for (const MethodChoice& choice : Choices()) {
    if (choice.op == OpOf(mode) && choice.matters(mode) && !choice.IsMadeIn(profile))
      choice.MakeIn((choice.effect == Switch::kCoarse ? coarse : ones).emplace_back(profile));
  }
  // Going back to a default is the likelier cure.
  std::ranges::sort(ones, {}, [](const Profile& one) {
    return std::pair(ChangedKeys({}, one).size(), Loosenings(one).size());
  });
  ones.insert(ones.end(), twos.begin(), twos.end());
  ones.insert(ones.end(), coarse.begin(), coarse.end());
  return ones;
}

}  // namespace

void AddHints(Mode mode, const Profile& profile, std::span<const Profile> others,
              std::span<const FloatFormat> narrow,
              const std::function<bool(const Profile&)>& passes, Failure& failure) {
  const Profile own = AsItMattersIn(mode, profile);
  std::vector<Profile> candidates = Neighbours(mode, profile);
  for (const Profile& other : others) {
    if (!other.has_narrow_floats() || profile.float_bits != other.float_bits ||
        other.arithmetic.value_format == profile.arithmetic.value_format ||
        std::ranges::count(narrow, other.arithmetic.value_format) == 0)
      continue;
    Profile& changed = candidates.emplace_back(profile);
    changed.arithmetic.value_format = other.arithmetic.value_format;
    changed.sum_format = other.sum_format;
    changed.activation_error = other.activation_error;
    changed.weak_width = other.weak_width;
  }
  const auto cure = std::ranges::find_if(candidates, [&](const Profile& candidate) {
    return AsItMattersIn(mode, candidate) != own && passes(candidate);
  });
  if (cure == candidates.end()) return;
  failure.passing_keys = ChangedKeys(profile, *cure);
  // One that drops other keys of the target's profile would only move the failures elsewhere.
  const std::vector<std::string> needed = ChangedKeys({}, WithChoicesOnlyFor({OpOf(mode)}, *cure));
  for (const Profile& other : others) {
    const std::vector<std::string> keys = ChangedKeys({}, WithChoicesOnlyFor({OpOf(mode)}, other));
    if (keys == needed) return failure.passing_profiles.assign({other.name});
    const auto has = [&](const std::string& key) { return std::ranges::count(keys, key) > 0; };
    if (!needed.empty() && std::ranges::all_of(needed, has) && passes(other))
      failure.passing_profiles.push_back(other.name);
  }
}

}  // namespace lockstep
