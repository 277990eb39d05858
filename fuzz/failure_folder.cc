#include "fuzz/failure_folder.h"

#include <fmt/core.h>

#include <filesystem>

#include "conformance/folder/export.h"
#include "fuzz/shrink_case.h"
#include "models/error.h"
#include "models/validate.h"
#include "models/words.h"

namespace lockstep::fuzz {
namespace {

constexpr int kBudget = 600;

struct Evidence {
  Trial trial;
  Outcome outcome;
  Verdict verdict;
};

Evidence Gather(Prober& prober, const Case& test) {
  const Subject& subject = prober.subject();
  Evidence evidence = {Trial(test, subject.profile.arithmetic), prober.RunInFreshWorker(test)};
  evidence.verdict = evidence.trial.Assess(subject, evidence.outcome);
  return evidence;
}

Evidence SmallestEvidence(Prober& prober, const Case& test, const Failure& failure) {
  // A recipe is small already, and zeros in it are not worth a new worker for every try.
  const bool worth_it = !LooksLikeRecipe(test.name) || !IsFatal(failure.kind);
  if (worth_it && Validate(test.model).empty()) {
    Evidence small = Gather(prober, ShrinkCase(prober, test, failure, kBudget));
    if (IsFailure(small.verdict.status)) return small;
  }
  if (!IsFatal(failure.kind)) return Gather(prober, test);
  return {Trial(test, prober.subject().profile.arithmetic)};
}

}  // namespace

void CreateFolder(const std::string& dir) {
  std::error_code error;
  std::filesystem::create_directories(dir, error);
  if (error) throw InputError(fmt::format("cannot create the folder {}: {}", dir, error.message()));
}

std::string WriteFailureFolder(const std::string& dir, Prober& prober, const Case& test,
                               const Failure& failure) {
  const Subject& subject = prober.subject();
  auto [trial, outcome, verdict] = SmallestEvidence(prober, test, failure);
  const Failure& shown = IsFailure(verdict.status) ? *verdict.failure : failure;
  const Case& written = trial.test();
  FolderExtras extras =
      RightAnswers(written, trial.Expected(subject.profile.arithmetic), subject.profile);
  extras.actual = std::move(outcome.calls);
  extras.details["target"] = subject.info.name;
  extras.details["failure"] = FailureKindName(shown.kind);
  if (const auto version = subject.info.identity.find("version");
      version != subject.info.identity.end()) {
    extras.details["version"] = version->second;
  }
  extras.explanation = "What went wrong: " + shown.message;
  if (!shown.passing_profiles.empty()) {
    extras.explanation +=
        "\nIt would pass under the profile " + Join(shown.passing_profiles, " or ");
  }
  if (written.model != test.model || written.calls != test.calls) {
    extras.explanation +=
        "\nWhat the failure does not need has been cut from the case, or set to zero.";
  }
  WriteCaseFolder(dir, written, extras);
  return shown.message;
}

}  // namespace lockstep::fuzz
