#include "conformance/run/identify/answered_case.h"

#include <map>

namespace lockstep {

AnsweredCase::AnsweredCase(Case test, TargetRecord record, Target& target)
    : solved_(std::move(test), {}), record_(std::move(record)), target_(target) {
  record_.other_profiles.clear();
}

const Outcome& AnsweredCase::OutcomeUnder(const Profile& profile) {
  record_.profile = AsItMattersIn(mode(), profile);
  std::optional<Outcome>& outcome = outcomes_[record_.profile.arithmetic.micro_lstm];
  if (!outcome) outcome = solved_.OutcomeOn(record_, target_);
  return *outcome;
}

const Verdict& AnsweredCase::Under(const Profile& profile) {
  const Outcome& outcome = OutcomeUnder(profile);
  for (const auto& [known, verdict] : verdicts_) {
    if (known == record_.profile) return verdict;
  }
  return verdicts_.emplace_back(record_.profile, solved_.Assess(record_, outcome)).second;
}

std::vector<Profile> ExactChoicesOf(Op op, const Profile& profile) {
  std::vector<Profile> variants;
  for (const MethodChoice& choice : Choices()) {
    if (choice.op != op) continue;
    if (choice.effect != Switch::kCoarse) {
      choice.MakeIn(variants.emplace_back(profile));
    } else if (choice.IsMadeIn(profile)) {
      return {profile};
    }
  }
  return variants.empty() ? std::vector{profile} : variants;
}

std::vector<Profile> ExactVariantsOf(const Profile& profile) {
  // A key that allows a second result counts for more than any number that choose another one.
  std::multimap<size_t, Profile> ranked = {{0, profile}};
  for (const Switch& key : Switches()) {
    if (key.effect == Switch::kCoarse) continue;
    for (auto [cost, variant] : std::multimap(ranked)) {
      key.Flip(variant);
      ranked.emplace(cost + (key.effect == Switch::kEither ? Switches().size() : 1), variant);
    }
  }
  std::vector<Profile> variants;
  for (const auto& [cost, variant] : ranked) {
    // No kernel is two of these, and together they would allow nearly any rounding.
    const bool in_integers = variant.vector_add || variant.arithmetic.xnnpack_add;
    if (in_integers + variant.add_in_float + variant.mlas_add <= 1) variants.push_back(variant);
  }
  return variants;
}

}  // namespace lockstep
