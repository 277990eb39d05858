#include <fmt/core.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "conformance/run/check.h"
#include "tools/cli/case_flags.h"
#include "tools/cli/failures.h"
#include "tools/cli/interruption.h"
#include "tools/cli/progress.h"
#include "tools/cli/report_flags.h"
#include "tools/cli/target_flags.h"

namespace lockstep {
namespace {

class CheckCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return report_.With(targets_.With(cases_.With(
        {{"--shard", &shard_, "I/N", "Only the Ith of N equal parts, from 1"},
         {"--fail-fast", &fail_fast_, "", "Stop at the first failure"},
         {"--no-follow", &no_follow_, "", "Add no cases for the code paths that a target tells"},
         OutFolderFlag(&out_, "Write each group's smallest failing case as a folder")})));
  }

  int Run(const Environment& environment) override {
    for (std::string& path : targets_.TakePaths(environment))
      cases_.paths.push_back(std::move(path));
    CheckOptions options = {
        .filter = Selection(cases_.filter), .shard = Shard::Parse(shard_), .fail_fast = fail_fast_};
    report_.RequireBaselineSpared();
    const std::string trouble = CreateOut();
    std::optional<LooseReport> stored;
    if (!report_.baseline.empty()) stored = LoadLooseReport(report_.baseline);
    // What was stored with an earlier version of the suite goes on serving after an upgrade.
    cases_.suite_version = stored && !stored->head.suite.empty() ? VersionOf(stored->head.suite)
                                                                 : targets_.SuiteVersion();
    cases_.RequireNamesExist();
    targets_.RequireSuiteFor(cases_.SuiteName());
    TargetPool pool = targets_.Open(environment);
    Captures captures(environment.share, targets_.timeout, Interrupted);
    std::vector<CaseSource> sources =
        cases_.Sources(captures, CaseTerms::For(pool.records(), options.filter));

    std::optional<Baseline> baseline;
    if (stored) {
      baseline.emplace(
          report_.baseline, std::move(*stored),
          Report{.suite = cases_.SuiteName(), .seed = cases_.seed, .targets = pool.records()});
      baseline->RequireSharedCase(sources, options.filter);
    }
    // Earlier versions of the suites run as they always did.
    if (!no_follow_ && !cases_.SuiteName().empty() &&
        SuiteId::Parse(cases_.SuiteName()).version >= 3)
      options.follow_seed = cases_.seed;
    options.reference = captures.reference();
    options.baseline = baseline ? &*baseline : nullptr;
    std::vector<ModelCoverage> models = cases_.Models(sources, captures);
    CatchSignals();
    pool.stop = Interrupted;

    ProgressLine line;
    options.progress = [&](int64_t done, int64_t total, int64_t failures) {
      if (!line.Due()) return;
      line.Show(total == 0 ? fmt::format("following the code paths, {} failing", failures)
                           : fmt::format("{} of {} cases, {} failing", done, total, failures));
    };
    Report report = RunCheck(sources, pool, options);
    report.suite = cases_.SuiteName();
    report.exported = cases_.NamesAnExport();
    report.seed = cases_.seed;
    report.replay_arguments = targets_.ReplayArguments();
    report.left_out = targets_.LeftOut();
    report.paths = cases_.WholePaths();
    report.models = std::move(models);
    if (baseline) report.baseline = baseline->Compare(report, sources);
    ExplainFailures(sources, pool, environment, out_, line, report);
    if (report.unproven.empty()) report.unproven = trouble;
    report_.for_terminal = targets_.ForTerminal(pool);
    return report_.Publish(report, environment);
  }

 private:
  int VersionOf(const std::string& stored_suite) const try {
    return SuiteId::Parse(stored_suite).version;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", report_.baseline, error.what()));
  }

  // Without the folder the run goes on, since its failures matter more. Returns what went wrong.
  std::string CreateOut() try {
    if (!out_.empty()) CreateFolder(out_);
    return "";
  } catch (const InputError& error) {
    Say(fmt::format("lockstep: {}", error.what()));
    out_.clear();
    return error.what();
  }

  CaseFlags cases_;
  TargetFlags targets_;
  ReportFlags report_;
  std::string shard_ = "1/1";
  std::string out_;
  bool fail_fast_ = false, no_follow_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeCheckCommand() { return std::make_unique<CheckCommand>(); }

}  // namespace lockstep
