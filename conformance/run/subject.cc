#include "conformance/run/subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/error.h"
#include "models/words.h"

namespace lockstep {
namespace {

std::vector<Waiver> WaiversFor(const TargetInfo& info, const std::vector<std::string>& given) {
  std::vector<std::string> files = given;
  const bool none = std::erase_if(files, [](const auto& file) { return Folded(file) == "none"; });
  if (!none && !info.waivers.empty()) files.push_back(info.waivers);
  std::vector<Waiver> waivers;
  for (const std::string& file : files) {
    for (Waiver& waiver : LoadWaivers(file)) {
      if (std::ranges::count(waivers, waiver.id, &Waiver::id) > 0) waiver.id += " of " + file;
      if (waiver.AppliesTo(info.name)) waivers.push_back(std::move(waiver));
    }
  }
  return waivers;
}

}  // namespace

Subject Subject::Make(const TargetInfo& info, const Terms& terms, const std::string& share) {
  Subject subject = {
      .info = info,
      .profile = LoadProfile(terms.profile.empty() ? info.profile : terms.profile, share),
      .waivers = WaiversFor(info, terms.waivers),
      .other_profiles = BuiltInProfiles(share)};
  std::erase(subject.other_profiles, subject.profile);
  try {
    if (info.scope) subject.scope = Selection(*info.scope);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the scope of {}: {}", info.name, error.what()));
  }
  return subject;
}

Trial::Trial(Case test, const reference::Arithmetic& arithmetic)
    : test_(std::move(test)), traits_(TraitsOf(test_)) {
  for (const std::string& name : Expected(arithmetic).situations.Names()) traits_.Add(name);
}

const Expectation& Trial::Expected(const reference::Arithmetic& arithmetic) {
  for (const auto& [known, expectation] : expectations_) {
    if (known == arithmetic) return expectation;
  }
  return expectations_.emplace_back(arithmetic, Expect(test_, arithmetic)).second;
}

bool Trial::InScope(const Subject& subject) const {
  // An invalid model has no sizes to hold against a scope, and must not crash any target.
  return !subject.scope || traits_.Has("invalid") || subject.scope->Matches(traits_);
}

Verdict Trial::Assess(const Subject& subject, const Outcome& outcome) {
  const auto judge = [&](const Profile& profile) {
    return Judge(test_, Expected(profile.arithmetic), outcome, profile);
  };
  Verdict verdict = judge(subject.profile);
  if (verdict.status == Status::kUnsupported && subject.scope) {
    const std::string message = "declined a case inside its own scope: " + outcome.message;
    verdict = {Status::kFail, std::make_shared<Failure>(Failure{FailureKind::kDeclined, message})};
  }
  if (!verdict.failure) return verdict;

  for (const Waiver& waiver : subject.waivers) {
    if (!waiver.Covers(traits_, *verdict.failure)) continue;
    verdict.status = Status::kWaived;
    verdict.note = waiver.id;
    return verdict;
  }
  if (verdict.failure->kind == FailureKind::kValue ||
      verdict.failure->kind == FailureKind::kState) {
    Failure failure = *verdict.failure;
    for (const Profile& profile : subject.other_profiles) {
      if (judge(profile).status == Status::kPass) failure.passing_profiles.push_back(profile.name);
    }
    // The others only repeat or loosen the default where it passes.
    if (std::ranges::count(failure.passing_profiles, Profile().name) > 0) {
      failure.passing_profiles = {Profile().name};
    }
    verdict.failure = std::make_shared<Failure>(std::move(failure));
  }
  return verdict;
}

Verdict Trial::Run(const Subject& subject, Target& target) {
  if (!InScope(subject)) return {.status = Status::kUnsupported, .note = "outside its scope"};
  const Outcome outcome = target.Run(test_);
  const auto expects_damage = [&](const Waiver& waiver) { return waiver.ExpectsDamage(traits_); };
  if (std::ranges::any_of(subject.waivers, expects_damage)) target.Restart();
  return Assess(subject, outcome);
}

}  // namespace lockstep
