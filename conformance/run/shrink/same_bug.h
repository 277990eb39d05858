// Keeps a shrinker from slipping to another bug that is wrong in the same way.
#pragma once

#include <set>

#include "conformance/run/shrink/cause.h"

namespace lockstep {

class SameBug {
 public:
  // `path` is that of the failure's group.
  SameBug(const CauseSearch& search, const Case& original, const Failure& failure,
          std::string path);

  // Whether a recipe that fails may have the original's bug.
  bool MayBeIn(const Recipe& recipe) const;

  // If none of these faults fails the original, rules out the cases that they fail and says so.
  bool RuleOut(const std::vector<Match>& matches);

 private:
  bool AnyFails(const std::vector<Match>& matches, SolvedCase& solved) const;

  const CauseSearch& search_;
  const Failure& failure_;
  const std::string path_;
  SolvedCase original_;
  std::vector<Match> other_bugs_;
};

}  // namespace lockstep
