#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "conformance/version.h"
#include "faults/explain/planted_suspects.h"
#include "fuzz/campaign/campaign_report.h"
#include "fuzz/campaign/run_campaign.h"
#include "fuzz/campaign/slurm.h"
#include "tools/cli/delivery.h"
#include "tools/cli/interruption.h"
#include "tools/cli/progress.h"
#include "tools/cli/report_flags.h"
#include "tools/cli/target_flags.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr double kDefaultSeconds = 60, kMaxSeconds = 1e9;
constexpr uint64_t kMaxCases = 1'000'000'000'000;
// Stands for a flag that was not given, since a limit of 0 is a mistake.
constexpr uint64_t kNoCases = UINT64_MAX;
constexpr double kNoTime = -1;
constexpr int kNoSlurm = -1;

class FuzzCommand : public Command {
 public:
  std::vector<Flag> Flags() override {
    return report_.WithFiles(targets_.With(
        {{"--time", &seconds_, "SECONDS", "Stop after this long (default: 60, without --cases)"},
         {"--cases", &cases_, "N", "Stop after this many cases, over all shards"},
         {"--seed", &seed_, "N", "Chooses the cases (default: 0)"},
         {"--filter", &filter_, "SELECTION", "Only these cases, such as 'lstm int8 !peephole'"},
         OutFolderFlag(&out_, "For the findings, and to resume from (default: findings)"),
         {"--shard", &shard_, "I/N", "Only the Ith of N equal parts, from 1"},
         {"--slurm", &slurm_shards_, "N", "Submit N shards and their merge to Slurm"},
         {"--sbatch", &sbatch_options_, "OPTION", "For sbatch, as in --sbatch=--partition=long"}}));
  }

  int Run(const Environment& environment) override {
    fuzz::Campaign request = {.plan = {kVersion, seed_, Selection(filter_).text()},
                              .shard = Shard::Parse(shard_),
                              .quota = CheckedQuota(),
                              .replay_arguments = targets_.ReplayArguments(),
                              .out = out_};
    CheckSlurmFlags();
    // Opening the targets here spares a cluster a thousand tasks with one typing mistake.
    TargetPool pool = targets_.Open(environment);
    for (const std::string& line : targets_.LeftOut()) Say("NOT CHECKED: " + line);
    CreateFolder(out_);
    if (slurm_shards_ != kNoSlurm) return SubmitToSlurm(request.quota, pool);

    request.plan.targets = Fingerprints(pool.records());
    if (const auto [index, count] = request.shard; count > 1) {
      request.out = fs::path(out_) / fmt::format("shard-{}-of-{}", index, count);
    }
    fuzz::Campaign campaign = RunWithDisplay(std::move(request), pool, environment);
    std::map<std::string, std::string> folders;
    for (const fuzz::Finding& finding : campaign.results.findings.Distinct()) {
      const fs::path folder = fs::path(campaign.out) / fuzz::FolderName(finding);
      if (fs::exists(folder)) folders[folder.filename()] = folder;
    }
    report_.for_terminal = targets_.ForTerminal(pool);
    return report_.Publish(campaign, folders, environment);
  }

 private:
  fuzz::Quota CheckedQuota() const {
    const bool counts = cases_ != kNoCases, times = seconds_ != kNoTime;
    if (counts && (cases_ == 0 || cases_ > kMaxCases)) {
      throw InputError(fmt::format("--cases must be from 1 to {}", kMaxCases));
    }
    if (times && !(seconds_ > 0 && seconds_ <= kMaxSeconds)) {
      throw InputError(
          fmt::format("--time must be above 0 and at most {:.0f} seconds", kMaxSeconds));
    }
    return {.cases = counts ? static_cast<int64_t>(cases_) : 0,
            .seconds = times    ? seconds_
                       : counts ? 0
                                : kDefaultSeconds};
  }

  void CheckSlurmFlags() const {
    if (slurm_shards_ == kNoSlurm) {
      if (!sbatch_options_.empty()) throw InputError("--sbatch needs --slurm");
    } else if (slurm_shards_ < 1) {
      throw InputError("--slurm needs at least 1 shard");
    } else if (shard_ != "1/1") {
      throw InputError("--slurm makes the shards itself, so it does not go with --shard");
    }
  }

  static fuzz::Campaign RunWithDisplay(fuzz::Campaign request, TargetPool& pool,
                                       const Environment& environment) {
    CatchSignals();
    ProgressLine line(/*first_log_seconds=*/1);
    const auto note = [&](const std::string& text) {
      line.Clear();
      Say(text);
    };
    const auto progress = [&](const fuzz::Results& results, int64_t new_cases) {
      if (line.Due())
        line.Show(fmt::format("{:.0f} cases/s: {}", new_cases / line.seconds(),
                              fuzz::ProgressText(results)));
    };
    faults::PlantedSuspects suspects(environment.share, pool.jobs(), [&] { return pool.stop(); });
    return fuzz::RunCampaign(std::move(request), pool, suspects, {Interrupted, note, progress});
  }

  int SubmitToSlurm(fuzz::Quota quota, const TargetPool& pool) const {
    std::vector<std::string> arguments = targets_.TypedArguments();
    const auto add = [&](std::string_view flag, const auto& value) {
      arguments.push_back(fmt::format("{}={}", flag, value));
    };
    for (const TargetRecord& record : pool.records()) add("--target", record.info.typed_name());
    add("--seed", seed_);
    if (!filter_.empty()) add("--filter", filter_);
    if (quota.cases > 0) add("--cases", quota.cases);
    if (quota.seconds > 0) add("--time", quota.seconds);
    const fuzz::Submission submission = {
        .program = fs::canonical("/proc/self/exe"),
        .arguments = std::move(arguments),
        .shards = slurm_shards_,
        .processors = std::max(targets_.jobs, 1),
        .out = out_,
        .json = report_.json.empty() ? fs::path(out_) / "report.json" : fs::path(report_.json),
        .other_reports = {{"--junit", report_.junit},
                          {"--markdown", report_.markdown},
                          {"--html", report_.html}},
        .sbatch_options = sbatch_options_};
    SetAside(submission.json);
    RequireReplaceable(submission.json, Product::kReport);
    for (const char* name : {fuzz::kShardScript, fuzz::kMergeScript, fuzz::kSummaryFile})
      RequireReplaceable(fs::path(out_) / name, Product::kJobFile);
    fs::remove(fs::path(out_) / fuzz::kSummaryFile);  // it may be greener than this campaign
    const fuzz::SubmittedJobs jobs = fuzz::Submit(submission);
    return Deliver(
        kExitOk, {},
        fmt::format("Job {} runs the {} shards.\nJob {} then merges them, and prints to {}\n",
                    jobs.array, slurm_shards_, jobs.merge, Printable(jobs.summary)));
  }

  TargetFlags targets_;
  ReportFlags report_;
  double seconds_ = kNoTime;
  uint64_t cases_ = kNoCases, seed_ = 0;
  std::string filter_, out_ = "findings", shard_ = "1/1";
  int slurm_shards_ = kNoSlurm;
  std::vector<std::string> sbatch_options_;
};

}  // namespace

std::unique_ptr<Command> MakeFuzzCommand() { return std::make_unique<FuzzCommand>(); }

}  // namespace lockstep
