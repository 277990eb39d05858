#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "conformance/cases/suites/suite.h"
#include "conformance/certificate/certify.h"
#include "conformance/certificate/documents.h"
#include "conformance/judge/profile_file.h"
#include "conformance/report/conclusion.h"
#include "conformance/report/groups.h"
#include "conformance/report/terminal.h"
#include "conformance/run/check.h"
#include "conformance/version.h"
#include "tools/cli/failures.h"
#include "tools/cli/interruption.h"
#include "tools/cli/progress.h"
#include "tools/cli/report_flags.h"
#include "tools/cli/target_flags.h"

namespace lockstep {
namespace {

class CertifyCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    std::vector<Flag> flags = targets_.With(
        {OutFolderFlag(&out_, "The certificate's folder; an interrupted run resumes", true),
         {"--suite", &suite_, "gate|full[@N]", "The suite (default: gate)"},
         {"--scope", &narrowings_, "SELECTION", "Narrow the target's scope, as in '!unusual'"},
         OutputFlag("--json", &report_.json, "Also write every result as JSON"),
         OutputFlag("--html", &report_.html, "Also write a report that opens in a browser")});
    Flag& target = *std::ranges::find(flags, "--target", &Flag::name);
    target.help = "What to certify; see `targets`";
    target.required = true;
    return flags;
  }

  int Run(const Environment& environment) override {
    CheckFlags();
    TargetPool pool = targets_.Open(environment);
    if (pool.records().size() != 1) throw InputError("a certificate is for one target");
    report_.for_terminal = targets_.ForTerminal(pool);

    ProgressLine line;
    CatchSignals();
    pool.stop = Interrupted;
    const auto run = [&](int job, const Case& test) {
      if (Interrupted()) throw Stopped();
      return pool.Get(job, 0).Run(test);
    };
    const auto run_graph = [&](int job, const GraphJob& graph) {
      if (Interrupted()) throw Stopped();
      return pool.Get(job, 0).RunGraph(graph);
    };
    const auto progress = [&](int64_t done, int64_t total) {
      if (line.Due()) line.Show(fmt::format("{} of {} cases", done, total));
    };
    Certificate certificate;
    try {
      certificate =
          Certify(ClaimOf(pool.records()[0]), out_,
                  {.jobs = pool.jobs(), .run = run, .progress = progress, .run_graph = run_graph});
    } catch (Unfinished& cut_short) {
      line.Clear();
      Report& report = cut_short.report;
      MakeReplayable(report, pool);
      report.groups = GroupFailures(report);
      const int code = report_.Publish(report, environment);
      Say("lockstep: no certificate was written. The same command resumes the run.");
      return code;
    }
    Report& report = certificate.run.report;
    MakeReplayable(report, pool);
    ExplainFailures(PublishedSuite(ClaimOf(pool.records()[0])), pool, environment, /*out=*/"", line,
                    report);

    std::string text = certificate.text + '\n';
    for (const FailureGroup& group : report.groups) {
      text += GroupLines(report, group, environment.program) + '\n';
    }
    if (certificate.run.resumed_cases > 0)
      text += fmt::format("Resumed: {} cases had already run\n", certificate.run.resumed_cases);
    if (const std::string left_out = OutOfSuiteLine(suite_, pool.records()[0]); !left_out.empty())
      text += Printable(left_out) + '\n';
    const bool holds = certificate.run.Holds();
    if (!holds) report.unproven = VerdictLine(certificate.run);
    text += fmt::format("Wrote {}, with the fingerprint {}\n", Printable(out_),
                        certificate.fingerprint);
    return report_.Publish(report, environment, holds ? kExitOk : kExitFailure, [&] {
      if (holds && !report.unproven.empty())
        return text + "ERROR: " + Printable(report.unproven) + '\n';
      return text + fmt::format("{}: {}\n", holds ? "OK" : "FAILED", VerdictLine(certificate.run));
    });
  }

 private:
  void CheckFlags() {
    namespace fs = std::filesystem;
    if (out_.empty()) throw InputError("--out needs a folder");
    suite_ = SuiteId::Parse(suite_, targets_.SuiteVersion()).Text();
    targets_.RequireSuiteFor(suite_);
    for (std::string& narrowing : narrowings_) narrowing = Selection(narrowing).text();
    const std::string folder = fs::weakly_canonical(fs::absolute(out_)) / "";
    for (const std::string& file : {report_.json, report_.html}) {
      if (!file.empty() && fs::weakly_canonical(fs::absolute(file)).string().starts_with(folder)) {
        throw InputError(file + ": `verify` would reject a report inside the certificate's folder");
      }
    }
  }

  Claim ClaimOf(const TargetRecord& record) const {
    std::vector<Waiver> waivers = record.waivers;
    for (Waiver& waiver : waivers) waiver.targets.clear();  // they may be commands or paths
    Claim claim = {kVersion,
                   suite_,
                   record.info,
                   narrowings_,
                   ProfileText(record.profile),
                   WaiversText(waivers)};
    // It is not the target that declines those cases: it cannot be asked.
    const Capabilities can = record.info.capabilities();
    if (!can.takes_in_place) claim.narrowings.emplace_back("!in_place");
    if (can.max_footprint && !record.scope)
      claim.narrowings.push_back(fmt::format("footprint<={}", *can.max_footprint));
    return claim;
  }

  // Unlike the certificate, the reports stay with whoever ran it.
  void MakeReplayable(Report& report, const TargetPool& pool) const {
    report.targets[0].info = pool.records()[0].info;
    report.replay_arguments = targets_.ReplayArguments();
  }

  TargetFlags targets_;
  ReportFlags report_;
  std::string out_;
  std::string suite_ = "gate";
  std::vector<std::string> narrowings_;
};

}  // namespace

std::unique_ptr<Command> MakeCertifyCommand() { return std::make_unique<CertifyCommand>(); }

}  // namespace lockstep
