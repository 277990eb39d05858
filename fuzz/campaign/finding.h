// A distinct failure. See docs/failures.md.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "conformance/report/report.h"
#include "conformance/run/shrink/bug.h"

namespace lockstep::fuzz {

struct Finding {
  std::string target;
  BugSigns bug;

  // Its smallest case.
  std::string recipe;
  int64_t elements = 0;
  std::string message;
  std::vector<Match> matches;

  // Of all the cases that led to it.
  Words modes;
  int64_t failures = 0, shrunk = 0;

  std::string Key() const;
  bool IsSmallerThan(const Finding& other) const;
};

Finding MakeFinding(const std::string& target, const Shrunk& shrunk);

// A value that is the same in whatever order findings are added.
class Findings {
 public:
  void Add(const Finding& finding);
  // Whether adding it would change no case.
  bool Holds(const Finding& finding) const;
  // Counts the failure as a duplicate, if it has all that a finding needs and enough like it have
  // been shrunk.
  bool Absorb(const std::string& target, const Recipe& recipe, const Traits& traits,
              const Failure& failure);

  const std::map<std::string, Finding>& variants() const { return variants_; }
  // Without the variants that another one explains.
  std::vector<Finding> Distinct() const;

 private:
  std::map<std::string, Finding> variants_;  // by key
};

// "lstm int8 peephole projection o<c"
std::string TriggerText(const Finding& finding);

}  // namespace lockstep::fuzz
