#include "conformance/graph/judge_generated.h"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/graph/judge_graph.h"
#include "conformance/graph/refusal.h"
#include "conformance/judge/compare.h"
#include "conformance/judge/evidence.h"
#include "conformance/judge/solved_case.h"
#include "conformance/judge/tally.h"

namespace lockstep {
namespace {

bool IsArithmetic(const FlatGraph& flat, const Node& node) {
  const FileOperator* const op = flat.OperatorAt(node);
  return op && op->problems.empty() && Info(*ModeOf(op->model)).numerics != Numerics::kPlainInteger;
}

// LiteRT shows who runs the first subgraph alone. For a loop's body, the tapped graph speaks.
bool WasLeft(const Trial& trial, const Node& node) {
  if (node.subgraph != 0) return !trial.tapped.completed() || FellBack(trial.tapped, node);
  return FellBack(trial.untouched, trial.model.graph().main().nodes[node.position]);
}

Verdict Blamed(const Trial& trial, const Mistake& mistake) {
  if (!mistake.alone) return Prefixed(mistake.verdict, "tapped");
  return Prefixed(mistake.verdict, "tapped, " + Label(trial.flat().main().nodes[mistake.at.node]));
}

Verdict Refused(const GraphOutcome& outcome, const TargetRecord& record) {
  if (outcome.message.starts_with(kNoOutputs))
    return FailedVerdict({FailureKind::kError, outcome.message});
  if (outcome.ending != Ending::kDeclined)
    return FailedVerdict({KindOf(outcome.ending), outcome.message});
  if (record.scope && outcome.message != kNotExported && outcome.message != kNoGraphs)
    return FailedVerdict({FailureKind::kDeclined, kDeclinedInScope + outcome.message});
  return {.status = Status::kUnsupported, .note = outcome.message};
}

// Of each run that has one.
std::vector<Verdict> FailuresIn(const Trial& trial, const TargetRecord& record) {
  if (!trial.untouched.completed()) return {Refused(trial.untouched, record)};
  std::vector<Verdict> failures;
  if (const Mistake* mistake = trial.of_tapped.Unwaived())
    failures.push_back(Blamed(trial, *mistake));
  // A device may well refuse that many outputs, but nothing excuses a crash.
  const Ending ending = trial.tapped.ending;
  if (!trial.tapped.completed() && ending != Ending::kDeclined && ending != Ending::kError)
    failures.push_back(Prefixed(Refused(trial.tapped, record), "tapped"));
  if (trial.failure) failures.push_back(Prefixed(FailedVerdict(*trial.failure), "untouched"));
  if (trial.of_joints)
    failures.push_back(Prefixed(FailedVerdict(*trial.of_joints), "tapped at its joints"));
  return failures;
}

Verdict VerdictOf(const Trial& trial, const TargetRecord& record, const Traits& traits) {
  std::vector<Verdict> failures = FailuresIn(trial, record);
  for (Verdict& verdict : failures) {
    if (!verdict.failure || !record.Waive(traits, verdict)) return verdict;
  }
  if (!failures.empty()) return failures.back();
  const Followed& tapped = trial.of_tapped;
  if (trial.standing != Standing::kRight)
    return {.status = Status::kInconclusive, .note = "untouched, " + trial.doubt};
  if (!tapped.mistakes.empty()) return Blamed(trial, tapped.mistakes[0]);
  if (!tapped.doubt.empty()) return {.status = Status::kInconclusive, .note = tapped.doubt};
  return trial.tapped.completed() ? Verdict() : Verdict{.skipped = {"tap the graph"}};
}

// A scope may speak of situations, which only the values tell.
bool LeavesWhatItDoesNotClaim(const Trial& trial, const TargetRecord& record) {
  if (!record.scope || !trial.untouched.delegation) return false;
  return std::ranges::any_of(
      ExecutionsIn(trial.flat(), trial.of_tapped.values), [&](const Executions& all) {
        const Node& node = trial.flat().main().nodes[all[0].node];
        return IsArithmetic(trial.flat(), node) && WasLeft(trial, node) &&
               !record.Takes(SolvedCase(CaseOf(trial.flat(), all, trial.of_tapped.values),
                                        record.profile.arithmetic)
                                 .traits());
      });
}

void CountOffload(const Trial& trial, Verdict& verdict, Offload& offload) {
  if (!trial.untouched.delegation) return;
  const Node* first_left = nullptr;
  for (const Node& node : trial.flat().main().nodes) {
    ++offload.operators;
    if (!WasLeft(trial, node)) {
      ++offload.taken;
    } else if (IsArithmetic(trial.flat(), node) && offload.arithmetic_left++ == 0) {
      first_left = &node;
    }
  }
  if (offload.taken > 0) verdict.paths = {trial.untouched.delegation->name};
  if (first_left && verdict.status == Status::kPass) {
    verdict.status = Status::kInconclusive;
    verdict.note = fmt::format("{}{} ran {}", kFellBack, kHostKernels, Label(*first_left));
  }
}

}  // namespace

Verdict JudgeGenerated(const GraphCase& test, const TargetRecord& record, const GraphRunner& runner,
                       Offload* offload) try {
  const Traits traits = TraitsOf(test);
  if (!record.TakesGraphs()) return {.status = Status::kUnsupported, .note = kNoGraphs};
  if (!record.Takes(traits) || (record.scope && FirstOutOfScope(test, record)))
    return {.status = Status::kUnsupported, .note = kOutsideScope};
  Trial trial(test, runner, runner);
  if (trial.untouched.completed()) trial.Judge(runner, record);
  Verdict verdict = VerdictOf(trial, record, traits);
  if (verdict.status == Status::kPass && LeavesWhatItDoesNotClaim(trial, record))
    return {.status = Status::kUnsupported, .note = kOutsideScope};
  Offload own;
  CountOffload(trial, verdict, offload ? *offload : own);
  return verdict;
} catch (const CannotUnfold& error) {
  return {.status = Status::kInconclusive,
          .note = fmt::format("it cannot be tapped: {}", error.what())};
}

}  // namespace lockstep
