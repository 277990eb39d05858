// Asks a target whether cases fail, again and again.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "conformance/judge/solved_case.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// Null for a case that does not fail, or whose failure is waived.
using MaybeFailure = std::shared_ptr<const Failure>;

// Whether the worker is gone after such a failure.
bool IsFatal(FailureKind kind);
// Equal for failures that one bug can turn into each other, such as "value" for a wrong state too.
std::string Symptom(const Failure& failure);
// Whether an integer result is wrong by one step at most.
bool IsOffByOne(const Failure& failure, Mode mode);

class Replayer {
 public:
  Replayer(const TargetRecord& record, Target& target);

  Verdict Run(SolvedCase& solved);
  Verdict Run(const GraphCase& test);
  // In a fresh worker, with the operator to blame or else the fewest that show the failure.
  Verdict Diagnose(const GraphCase& test);
  std::pair<Outcome, Verdict> Observe(SolvedCase& solved);
  // With `confirm`, only a failure in a fresh worker counts. Answers for recipes are remembered.
  MaybeFailure Try(const Case& test, bool confirm);
  MaybeFailure Try(const Recipe& recipe, bool confirm);
  // For when a spoiled worker may have given wrong answers.
  void Forget();

  Outcome RunInFreshWorker(const Case& test);
  const TargetRecord& record() const { return record_; }

 private:
  struct Answer {
    MaybeFailure failure;
    bool confirmed;
  };

  Verdict Noted(Verdict verdict);
  MaybeFailure Confirmed(const std::function<Verdict()>& run, bool confirm);
  void Refresh();

  const TargetRecord& record_;
  TargetRecord quick_;  // tries no other profiles
  Target& target_;
  bool fresh_ = false;
  std::unordered_map<std::string, Answer> answers_;
};

// The Effort() of all the tries of one shrinking.
inline constexpr double kEffortOfShrinking = 8e9;

// The tries of one shrinking: which count as the same failure, and how many tries and how much
// effort are left. It counts a remembered answer too, so that the result does not depend on what
// was asked before.
class Search {
 public:
  struct Options {
    int budget = 2000;  // in tries of a small case that passes
    double effort = kEffortOfShrinking;
    bool confirm = false;        // every failure
    std::function<bool()> stop;  // if set, ends the search early
    // Where another bug fails nearly every case, so that a failure says nothing of this one.
    std::vector<Selection> elsewhere;
    // If set, a recipe that fails counts only if this holds too.
    std::function<bool(const Recipe&)> may_be_same_bug;
  };

  Search(Replayer& replayer, const Failure& original, std::optional<Mode> mode, Options options);

  // Null once the budget is spent, and for a case that would take too much of the effort.
  MaybeFailure Try(const Recipe& recipe);
  MaybeFailure Try(const Case& test);
  // Also gives a failure that deviates otherwise, as other values may make it.
  MaybeFailure TryLoosely(const Recipe& recipe);
  bool exhausted() const { return exhausted_; }
  bool tried_all() const { return !exhausted_ && !passed_over_; }
  bool IsSame(const MaybeFailure& failure) const;

 private:
  bool Spend(int64_t work);
  bool Afford(int64_t work, size_t calls, Host host);
  MaybeFailure IfAlike(MaybeFailure failure);
  bool IsElsewhere(const Recipe& recipe) const;

  Replayer& replayer_;
  Options options_;
  const std::string symptom_;
  const bool is_stateless_;
  const Deviation deviation_;
  bool exhausted_ = false, passed_over_ = false;
};

}  // namespace lockstep
