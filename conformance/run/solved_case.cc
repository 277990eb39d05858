#include "conformance/run/solved_case.h"

#include <algorithm>

namespace lockstep {

SolvedCase::SolvedCase(Case test, const reference::Arithmetic& arithmetic)
    : SolvedCase(std::move(test)) {
  Solve(arithmetic);
}

std::optional<SolvedCase> SolvedCase::IfSelected(Case test, const reference::Arithmetic& arithmetic,
                                                 std::span<const Selection> filters,
                                                 std::span<const TargetRecord> targets) {
  const auto selected = [&](const Traits& traits) {
    const auto matches = [&](const Selection& filter) { return filter.Matches(traits); };
    const auto takes = [&](const TargetRecord& target) { return target.Takes(traits); };
    return std::ranges::all_of(filters, matches) &&
           (targets.empty() || std::ranges::any_of(targets, takes));
  };
  SolvedCase solved(std::move(test));
  solved.traits_.situations_unknown = true;
  if (!selected(solved.traits_)) return std::nullopt;
  solved.Solve(arithmetic);
  if (!selected(solved.traits_)) return std::nullopt;
  return solved;
}

void SolvedCase::Solve(const reference::Arithmetic& arithmetic) {
  traits_.situations_unknown = false;
  for (const std::string& name : Expected(arithmetic).situations.Names()) traits_.Add(name);
}

const Expectation& SolvedCase::Expected(const reference::Arithmetic& arithmetic) {
  for (const auto& [known, expectation] : expectations_) {
    if (known == arithmetic) return expectation;
  }
  return expectations_.emplace_back(arithmetic, Expect(test_, arithmetic)).second;
}

Verdict SolvedCase::Assess(const TargetRecord& record, const Outcome& outcome) {
  const auto judge = [&](const Profile& profile) {
    return Judge(test_, Expected(profile.arithmetic), outcome, profile);
  };
  Verdict verdict = judge(record.profile);
  if (verdict.status == Status::kUnsupported && record.scope) {
    const std::string message = "declined a case inside its own scope: " + outcome.message;
    verdict = {Status::kFail, std::make_shared<Failure>(Failure{FailureKind::kDeclined, message})};
  }
  if (!verdict.failure) return verdict;

  for (const Waiver& waiver : record.waivers) {
    if (!waiver.Covers(traits_, *verdict.failure)) continue;
    verdict.status = Status::kWaived;
    verdict.note = waiver.id;
    return verdict;
  }
  if (verdict.failure->kind == FailureKind::kValue ||
      verdict.failure->kind == FailureKind::kState) {
    Failure failure = *verdict.failure;
    for (const Profile& profile : record.other_profiles) {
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

Verdict SolvedCase::Run(const TargetRecord& record, Target& target) {
  // Nothing is sent to a folder, so without a scope it may answer for any operator.
  const bool only_read = !record.scope && record.info.name.starts_with(kFilesPrefix);
  if (!record.Takes(traits_) && !only_read) {
    return {
        .status = Status::kUnsupported,
        .note = record.scope ? "outside its scope" : "it has no scope that names this operator"};
  }
  const Outcome outcome = target.Run(test_);
  const auto expects_damage = [&](const Waiver& waiver) { return waiver.ExpectsDamage(traits_); };
  if (std::ranges::any_of(record.waivers, expects_damage)) target.Restart();
  return Assess(record, outcome);
}

}  // namespace lockstep
