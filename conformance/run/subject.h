// A target with the terms on which it is judged.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "conformance/judge/judge.h"
#include "conformance/judge/waivers.h"

namespace lockstep {

// As the user gave them.
struct Terms {
  std::string profile;               // a name or a file; empty for each target's own
  std::vector<std::string> waivers;  // files; "none" drops those shipped with the target
};

struct Subject {
  // Throws InputError for a bad profile, waiver file or scope.
  static Subject Make(const TargetInfo& info, const Terms& terms, const std::string& share);

  TargetInfo info;
  std::optional<Selection> scope;
  Profile profile;
  std::vector<Waiver> waivers;          // those that apply to this target
  std::vector<Profile> other_profiles;  // tried on a wrong value
};

// A case with what all targets share about it.
class Trial {
 public:
  // The situations among the traits come from this arithmetic.
  Trial(Case test, const reference::Arithmetic& arithmetic);

  const Case& test() const { return test_; }
  const Traits& traits() const { return traits_; }
  const Expectation& Expected(const reference::Arithmetic& arithmetic);

  bool InScope(const Subject& subject) const;
  // Judges the outcome under the subject's profile, scope and waivers.
  Verdict Assess(const Subject& subject, const Outcome& outcome);
  // Runs the case, if it is in scope, and assesses the outcome.
  Verdict Run(const Subject& subject, Target& target);

 private:
  Case test_;
  Traits traits_;
  std::list<std::pair<reference::Arithmetic, Expectation>> expectations_;
};

}  // namespace lockstep
