// A case with its right answer, which all targets share.
#pragma once

#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "conformance/judge/judge.h"
#include "conformance/judge/target_record.h"
#include "models/ops/case_source.h"

namespace lockstep {

class SolvedCase {
 public:
  // The situations among the traits come from this arithmetic.
  SolvedCase(Case test, const reference::Arithmetic& arithmetic);

  // Nothing unless the case is in each of `filters` and, if there are targets, one of them takes
  // it. Where traits alone rule it out, it is not solved, or not even made.
  static std::optional<SolvedCase> IfSelected(const CaseSource& source,
                                              const reference::Arithmetic& arithmetic,
                                              std::span<const Selection> filters,
                                              std::span<const TargetRecord> targets = {});

  const Case& test() const { return test_; }
  const Traits& traits() const { return traits_; }
  const Expectation& Expected(const reference::Arithmetic& arithmetic);

  // Judges the outcome under the record's profile, scope and waivers.
  Verdict Assess(const TargetRecord& record, const Outcome& outcome);
  // Runs the case, unless the profile has no result for it.
  Outcome OutcomeOn(const TargetRecord& record, Target& target);
  // Runs the case, if it is in scope, and assesses the outcome.
  Verdict Run(const TargetRecord& record, Target& target);

 private:
  explicit SolvedCase(Case test) : test_(std::move(test)), traits_(TraitsOf(test_)) {}
  Verdict AssessOneLength(const TargetRecord& record, const Outcome& outcome);
  void Solve(const reference::Arithmetic& arithmetic);
  bool IsDueToMinus128(const TargetRecord& record, Target& target, const Failure& failure) const;

  Case test_;
  Traits traits_;
  std::list<std::pair<reference::Arithmetic, Expectation>> expectations_;
};

}  // namespace lockstep
