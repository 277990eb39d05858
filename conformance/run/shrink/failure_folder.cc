#include "conformance/run/shrink/failure_folder.h"

#include <fmt/core.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/words.h"
#include "conformance/folder/export.h"
#include "conformance/run/shrink/shrink_case.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

constexpr int kBudget = 600;

struct Evidence {
  SolvedCase solved;
  Outcome outcome;
  Verdict verdict;
};

Evidence Gather(Replayer& replayer, const Case& test) {
  const TargetRecord& record = replayer.record();
  Evidence evidence = {SolvedCase(test, record.profile.arithmetic),
                       replayer.RunInFreshWorker(test)};
  evidence.verdict = evidence.solved.Assess(record, evidence.outcome);
  return evidence;
}

Evidence SmallestEvidence(Replayer& replayer, const Case& test, const Failure& failure,
                          double effort) try {
  // A recipe is small already, and zeros in it are not worth a new worker for every try.
  const bool worth_it = !LooksLikeRecipe(test.name) || !IsFatal(failure.kind);
  if (worth_it && IsValid(test)) {
    Evidence small = Gather(
        replayer, ShrinkCase(replayer, test, failure, {.budget = kBudget, .effort = effort}));
    if (IsFailure(small.verdict.status)) return small;
  }
  if (!IsFatal(failure.kind)) return Gather(replayer, test);
  return {SolvedCase(test, replayer.record().profile.arithmetic)};
} catch (const Stopped&) {
  return {SolvedCase(test, replayer.record().profile.arithmetic)};
}

std::string Suffix(const std::string& target, const std::string& case_name, FailureKind kind) {
  return fmt::format("{}-{}", FailureKindName(kind),
                     Sha256(target + '\n' + case_name).substr(0, 8));
}

}  // namespace

std::string FolderName(const std::string& target, const std::string& case_name,
                       std::optional<Mode> mode, FailureKind kind) {
  const std::string prefix =
      mode ? fmt::format("{}-{}", Info(OpOf(*mode)).name, Info(*mode).name) : "invalid";
  return prefix + '-' + Suffix(target, case_name, kind);
}

std::string GraphFolderName(const std::string& target, const std::string& case_name,
                            FailureKind kind) {
  return fmt::format("{}-{}", kGraphTrait, Suffix(target, case_name, kind));
}

std::string WriteFailureFolder(const std::string& dir, Replayer& replayer, const Case& test,
                               const Failure& failure, double effort) {
  const TargetRecord& record = replayer.record();
  auto [solved, outcome, verdict] = SmallestEvidence(replayer, test, failure, effort);
  const Failure& shown = IsFailure(verdict.status) ? *verdict.failure : failure;
  Case written = solved.test();
  written.vector_bits = shown.vector_bits;
  FolderExtras extras =
      RightAnswers(written, solved.Expected(record.profile.arithmetic), record.profile);
  extras.actual = std::move(outcome.calls);
  extras.details["target"] = record.info.name;
  extras.details["failure"] = FailureKindName(shown.kind);
  if (const auto version = record.info.identity.find("version");
      version != record.info.identity.end()) {
    extras.details["version"] = version->second;
  }
  extras.explanation = "What went wrong: " + shown.message;
  if (!shown.passing_profiles.empty()) {
    extras.explanation +=
        "\nIt would pass under the profile " + Join(shown.passing_profiles, " or ");
  }
  const Capabilities can = record.info.capabilities();
  if (can.reentrancy != Reentrancy::kNone)
    extras.explanation += "\nIt was found with two threads, so replay it with --reentrant.";
  if (can.delegate) extras.explanation += "\nIt was found with the delegate " + *can.delegate + ".";
  if (written.model != test.model || written.calls != test.calls) {
    extras.explanation +=
        "\nWhat the failure does not need has been cut from the case, or set to zero.";
  }
  WriteCaseFolder(dir, written, extras);
  return shown.message;
}

void WriteReducedGraph(const std::string& dir, const TargetRecord& record,
                       const std::string& case_name, const GraphCase& reduced,
                       const std::vector<std::string>& lines) {
  const Identity& identity = record.info.identity;
  GraphJob job = UntouchedJob(reduced);
  job.case_name = case_name;
  WriteGraphFolder(dir, job,
                   fmt::format("Case: {}\nOn {}{}, {}", case_name, record.info.name,
                               identity.contains("version") ? " " + identity.at("version") : "",
                               Join(lines, "\n")));
}

}  // namespace lockstep
