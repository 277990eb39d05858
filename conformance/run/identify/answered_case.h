// A case that a target has answered, to be judged under one profile after another.
#pragma once

#include <list>
#include <optional>

#include "conformance/judge/solved_case.h"

namespace lockstep {

// A model that is invalid under a profile, and that the target runs, rules it out as a failure
// does.
inline bool RulesOut(const Verdict& verdict) {
  return IsFailure(verdict.status) || verdict.status == Status::kInvalid;
}

class AnsweredCase {
 public:
  // The case is valid. The record's scope and waivers hold, but not its profile.
  AnsweredCase(Case test, TargetRecord record, Target& target);

  const Case& test() const { return solved_.test(); }
  Mode mode() const { return *ModeOf(test().model); }
  bool IsInScope() const { return record_.Takes(solved_.traits()); }

  const Outcome& OutcomeUnder(const Profile& profile);
  const Verdict& Under(const Profile& profile);
  bool FailsUnder(const Profile& profile) { return RulesOut(Under(profile)); }

 private:
  SolvedCase solved_;
  TargetRecord record_;
  Target& target_;
  // By micro_lstm, which decides the multipliers that a port gets.
  std::optional<Outcome> outcomes_[2];
  std::list<std::pair<Profile, Verdict>> verdicts_;
};

// The profile with each choice for that operator that is not coarse, from the tightest on. Only
// the profile itself if the operator has no choice, or a coarse one has been made.
std::vector<Profile> ExactChoicesOf(Op op, const Profile& profile);

// The profile with each combination of the keys that choose single results, from the tightest on.
std::vector<Profile> ExactVariantsOf(const Profile& profile);

}  // namespace lockstep
