#include <fmt/core.h>

#include "base/parallel.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/certificate/certify.h"
#include "conformance/certificate/documents.h"
#include "conformance/report/groups.h"
#include "conformance/report/wording.h"
#include "tools/cli/command.h"
#include "tools/cli/delivery.h"
#include "tools/cli/progress.h"

namespace lockstep {
namespace {

constexpr size_t kMaxProblems = 12;

// With no replay command, since the certificate's author chose the target, which may be `exec:`.
std::string WrongResults(const Report& report) {
  std::string text;
  for (const FailureGroup& group : GroupFailures(report)) {
    const CaseResults& example = report.cases[group.example];
    text += fmt::format("FAIL {}\n  case: {}\n        {}\n\n", GroupHeadline(group), example.name,
                        Join(Split(FailureText(*example.verdicts[0].failure), "\n"), "\n        "));
  }
  return text;
}

std::string ProblemLines(const std::vector<std::string>& problems) {
  std::string text;
  for (size_t index = 0; index < std::min(problems.size(), kMaxProblems); ++index) {
    text += fmt::format("PROBLEM: {}\n", Printable(problems[index]));
  }
  if (problems.size() > kMaxProblems) {
    text += fmt::format("and {} more problems\n", problems.size() - kMaxProblems);
  }
  return text;
}

std::string Warnings(const JudgedRun& run) {
  std::string text;
  for (const ModeInfo& info : kModes) {
    const ModeResult& mode = run.modes[info.mode];
    if (!mode.IsOverrated()) continue;
    const std::string why =
        mode.lapsed_waivers > 0
            ? fmt::format(
                  "{} waived failures exceed their waiver's max_error in a later call or a state",
                  mode.lapsed_waivers)
        : mode.lapsed_excuses > 0
            ? fmt::format("{} inconclusive cases have wrong values in rows that can be judged",
                          mode.lapsed_excuses)
            : fmt::format("only {} of {} cases are passes that judged values", mode.evidence(),
                          mode.in_scope());
    text += fmt::format("WARNING: the level of {} would no longer be granted: {}\n",
                        ModeName(info.mode), why);
  }
  return text;
}

class VerifyCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return {{"DIR", &dir_, "PATH", "A folder that `certify` wrote", true},
            {"--jobs", &jobs_, "N", "Cases at a time (default: one per processor)"}};
  }

  int Run(const Environment& /*environment*/) override {
    ProgressLine line;
    const auto progress = [&](int64_t done, int64_t total) {
      if (line.Due()) line.Show(fmt::format("{} of {} cases", done, total));
    };
    const auto [certificate, problems, has_unfinished_run] =
        Verify(dir_, {.jobs = JobCount(jobs_), .progress = progress});
    line.Clear();

    std::string text;
    if (certificate && !problems.empty()) text = "REJECTED. What the folder's outputs do show:\n\n";
    if (certificate) text += certificate->text + '\n' + WrongResults(certificate->run.report);
    if (has_unfinished_run) {
      text += fmt::format("Not verified, and no part of the certificate: {}/\n", kUnfinishedFolder);
    }
    if (!problems.empty()) {
      return Deliver(
          kExitFailure, {},
          text + ProblemLines(problems) + "REJECTED: it is not as `certify` leaves it\n");
    }
    const bool holds = certificate->run.Holds();
    return Deliver(holds ? kExitOk : kExitFailure, {},
                   text + Warnings(certificate->run) +
                       fmt::format("The folder is intact, with the fingerprint {}\n{}: {}\n",
                                   certificate->fingerprint, holds ? "VERIFIED" : "FAILED",
                                   VerdictLine(certificate->run)));
  }

 private:
  std::string dir_;
  int jobs_ = 0;
};

}  // namespace

std::unique_ptr<Command> MakeVerifyCommand() { return std::make_unique<VerifyCommand>(); }

}  // namespace lockstep
