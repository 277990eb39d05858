#include "fuzz/campaign/run_campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <mutex>

#include "base/error.h"
#include "base/files.h"
#include "base/parallel.h"
#include "conformance/folder/case_folder.h"
#include "conformance/folder/graph_folder.h"
#include "conformance/judge/graph_account.h"
#include "conformance/run/shrink/failure_folder.h"
#include "fuzz/campaign/campaign_json.h"
#include "fuzz/campaign/campaign_report.h"
#include "models/lowered/lowered.h"

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr double kPublishSeconds = 0.25, kSaveSeconds = 1;
constexpr double kGraceSeconds = 4;  // for the case in hand, after the time limit

void WriteFolder(const std::string& dir, Replayer& replayer, const Finding& finding) {
  const Recipe recipe = ParseRecipe(finding.recipe);
  const Failure failure = {finding.bug.kind, finding.message};
  if (!IsGraph(recipe)) return void(WriteFailureFolder(dir, replayer, RecipeCase(recipe), failure));
  const GraphCase test = GraphCaseOf(recipe);
  GraphAccount account = {.lines = {finding.message}};
  try {
    if (const Verdict verdict = replayer.Diagnose(test); verdict.graph && verdict.graph->reduced)
      account = *verdict.graph;
  } catch (const Stopped&) {
    // The recipe's own graph shows it too.
  }
  WriteReducedGraph(dir, replayer.record(), test.name, account.reduced ? *account.reduced : test,
                    account.lines);
}

class CampaignRunner {
 public:
  CampaignRunner(Campaign request, TargetPool& pool, Suspects& suspects, const CampaignHooks& hooks)
      : campaign_(std::move(request)),
        position_(campaign_.position.emplace()),
        pool_(pool),
        suspects_(suspects),
        hooks_(hooks),
        filter_(campaign_.plan.filter),
        state_file_(fs::path(campaign_.out) / StateFileName(campaign_.plan)),
        replayers_(pool.jobs()) {}

  ~CampaignRunner() { pool_.stop = hooks_.interrupted; }

  Campaign Run() && {
    CreateFolder(campaign_.out);
    const Descriptor lock =
        Lock(fmt::format("{}/.{}.lock", campaign_.out, StateFileName(campaign_.plan)),
             "the same campaign is already running in " + campaign_.out);
    if (fs::exists(state_file_)) Resume(LoadCampaign(state_file_));
    campaign_.results = position_.Total();
    cases_before_ = campaign_.results.cases;
    seconds_before_ = position_.seconds;
    start_ = Clock::now();
    Save(0);
    // A folder is written to its end after a signal, so that resuming gives the same files.
    pool_.stop = [this] {
      return (hooks_.interrupted() && !saving_) || Overtime() >= kGraceSeconds;
    };
    if (CasesOf(0) == 0) Guarded([&] { RequireCases(PlanOf(0), ReplayersOf(0)); });
    const int64_t first = position_.settled_blocks;
    ForEachInParallel(INT64_MAX, pool_.jobs(), [&](int job, int64_t item) {
      bool more = false;
      Guarded([&] { more = RunOneBlock(job, first + item); });
      return more;
    });
    campaign_.finished = !hooks_.interrupted() && (!failed_ || Overtime() >= 0);
    Guarded([&] { Save(0); });
    campaign_.position.reset();
    return std::move(campaign_);
  }

 private:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  double Overtime() const {
    return campaign_.quota.seconds > 0 ? seconds_before_ + Seconds() - campaign_.quota.seconds : -1;
  }
  bool IsStopped() const { return hooks_.interrupted() || failed_; }

  // An error ends the campaign, but what it has found is still reported.
  void Guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (const Stopped&) {
      // By a signal or the clock, which the campaign looks at itself.
    } catch (const InputError& error) {
      // A signal to every process also ends workers that are just starting.
      if (hooks_.interrupted()) return;
      const std::scoped_lock lock(mutex_);
      if (!failed_.exchange(true)) campaign_.trouble = error.what();
    }
  }

  BlockPlan PlanOf(int64_t block) {
    return {.seed = campaign_.plan.seed,
            .number = BlockNumber(block),
            .cases = CasesOf(block),
            .filter = filter_,
            .interrupted = [this] { return IsStopped(); },
            .overtime = [this] { return Overtime(); },
            .is_known =
                [this](const Finding& finding) {
                  const std::scoped_lock lock(mutex_);
                  return campaign_.results.findings.Holds(finding);
                },
            .judged =
                [this](size_t target, const Verdict& verdict, const Traits& traits) {
                  pool_.crash_streak(target).Note(verdict, traits);
                  if (pool_.crash_streak(target).is_too_long())
                    throw InputError(GaveUpOn(pool_.records()[target].info.name));
                }};
  }

  int64_t BlockNumber(int64_t block) const {
    return block * campaign_.shard.count + campaign_.shard.index - 1;
  }

  int CasesOf(int64_t block) const {
    if (campaign_.quota.cases == 0) return kBlockCases;
    const int64_t left = campaign_.quota.cases - BlockNumber(block) * kBlockCases;
    return static_cast<int>(std::clamp<int64_t>(left, 0, kBlockCases));
  }

  std::vector<Replayer>& ReplayersOf(int job) {
    std::vector<Replayer>& replayers = replayers_[job];
    while (replayers.size() < pool_.records().size()) {
      replayers.emplace_back(pool_.records()[replayers.size()], pool_.Get(job, replayers.size()));
    }
    return replayers;
  }

  Replayer& ReplayerFor(int job, const Finding& finding) {
    return *std::ranges::find(ReplayersOf(job), finding.target,
                              [](const Replayer& replayer) { return replayer.record().info.name; });
  }

  // A target can change without its identity showing it. Crashes are too fickle to tell.
  bool IsMended(const Finding& finding) {
    return !IsFatal(finding.bug.kind) && finding.bug.kind != FailureKind::kNotRepeatable &&
           !ReplayerFor(0, finding).Try(ParseRecipe(finding.recipe), /*confirm=*/false);
  }

  std::string ReasonToStartOver(const Campaign& earlier) {
    if (const std::string other = Difference(earlier.plan, campaign_.plan); !other.empty()) {
      return "was for " + other;
    }
    if (!earlier.position || earlier.shard.Text() != campaign_.shard.Text()) return "is another's";
    const Position& position = *earlier.position;
    const int64_t settled = position.settled_blocks;
    bool past = settled > 0 && CasesOf(settled - 1) < kBlockCases;
    bool more = !position.open.contains(settled) && CasesOf(settled) > 0;
    for (const auto& [block, progress] : position.open) {
      past |= progress.results.cases > CasesOf(block);
      more |= progress.results.cases < CasesOf(block);
    }
    if (past || (earlier.finished && !more)) return "has run all these cases";
    for (const Finding& finding : position.Total().findings.Distinct()) {
      if (IsMended(finding)) return "has a finding that no longer fails";
    }
    return "";
  }

  void Resume(const Campaign& earlier) {
    if (const std::string reason = ReasonToStartOver(earlier); !reason.empty()) {
      return hooks_.note(fmt::format("starting over, since {} {}", state_file_, reason));
    }
    position_ = *earlier.position;
    if (earlier.finished || earlier.quota != campaign_.quota) position_.seconds = 0;
    hooks_.note("resuming after " + ProgressText(position_.Total()));
  }

  // False if there is nothing more to do.
  bool RunOneBlock(int job, int64_t block) {
    if (CasesOf(block) == 0 || Overtime() >= 0 || IsStopped()) return false;
    BlockProgress progress;
    {
      const std::scoped_lock lock(mutex_);
      if (block < position_.settled_blocks) return true;
      if (position_.open.contains(block)) progress = position_.open[block];
    }
    if (progress.results.cases == CasesOf(block)) return true;
    double published = Seconds();
    BlockPlan plan = PlanOf(block);
    plan.match = [&](Replayer& replayer, const Shrunk& shrunk) {
      return suspects_.Matching(job, replayer, RecipeCase(shrunk.recipe), shrunk.failure);
    };
    plan.advanced = [&](bool found) {
      if (!found && Seconds() < published + kPublishSeconds) return;
      if (progress.results.cases == CasesOf(block)) return;
      Publish(job, block, progress);
      published = Seconds();
    };
    Guarded([&] { RunBlock(plan, ReplayersOf(job), progress); });
    Publish(job, block, progress);
    return true;
  }

  void Publish(int job, int64_t block, const BlockProgress& progress) {
    const std::scoped_lock lock(mutex_);
    auto& open = position_.open;
    open[block] = progress;
    while (!open.empty() && open.begin()->first == position_.settled_blocks &&
           open.begin()->second.results.cases == kBlockCases) {
      position_.settled.Add(open.begin()->second.results);
      open.erase(open.begin());
      ++position_.settled_blocks;
    }
    bool found = false;
    for (const auto& [key, finding] : progress.results.findings.variants()) {
      found |= !campaign_.results.findings.Holds(finding);
    }
    campaign_.results = position_.Total();
    if (found || Seconds() > saved_ + kSaveSeconds) Save(job);
    hooks_.progress(campaign_.results, campaign_.results.cases - cases_before_);
  }

  // The file names a folder before it is made and until it is gone, so that a kill at any moment
  // leaves none that the next run would not look after.
  void Save(int job) {
    const fs::path out = campaign_.out;
    std::map<std::string, Finding> missing;
    std::set<std::string> outdated = position_.folders;
    for (const Finding& finding : campaign_.results.findings.Distinct()) {
      const std::string name = FolderName(finding);
      outdated.erase(name);
      if (fs::exists(out / name)) continue;
      missing.emplace(name, finding);
      position_.folders.insert(name);
    }
    WriteState();
    saving_ = true;
    for (const auto& [name, finding] : missing) {
      WriteFolder(out / name, ReplayerFor(job, finding), finding);
      const std::string headline = finding.target + ": " + TriggerText(finding);
      if (announced_.insert(headline).second) hooks_.note("found " + headline);
    }
    saving_ = false;
    for (const std::string& name : outdated) {
      Remove(name);
      position_.folders.erase(name);
    }
    if (!outdated.empty()) WriteState();
  }

  // A folder that the user has added to is theirs from then on.
  void Remove(const std::string& name) const {
    const fs::path folder = fs::path(campaign_.out) / name;
    // Half a folder would be taken for a damaged finding.
    const fs::path hidden = fs::path(campaign_.out) / ("." + name);
    std::error_code ignored;
    fs::remove_all(hidden, ignored);
    const auto foreign_file =
        IsGraphFolder(folder) ? ForeignFileInGraphFolder : ForeignFileInCaseFolder;
    if (!fs::is_directory(folder, ignored) || !foreign_file(folder).empty()) return;
    fs::rename(folder, hidden, ignored);
    fs::remove_all(hidden, ignored);
  }

  void WriteState() {
    saved_ = Seconds();
    position_.seconds = seconds_before_ + saved_;
    WriteFile(state_file_, CampaignJson(campaign_));
  }

  Campaign campaign_;
  Position& position_;
  TargetPool& pool_;
  Suspects& suspects_;
  const CampaignHooks& hooks_;
  const Selection filter_;
  const std::string state_file_;

  std::vector<std::vector<Replayer>> replayers_;  // by job and target
  Clock::time_point start_;
  int64_t cases_before_ = 0;
  double seconds_before_ = 0;
  std::atomic<bool> failed_ = false, saving_ = false;

  std::mutex mutex_;  // for the campaign's results and position, and what follows
  double saved_ = 0;
  std::set<std::string> announced_;
};

}  // namespace

Campaign RunCampaign(Campaign request, TargetPool& pool, Suspects& suspects,
                     const CampaignHooks& hooks) {
  return CampaignRunner(std::move(request), pool, suspects, hooks).Run();
}

}  // namespace lockstep::fuzz
