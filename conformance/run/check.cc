#include "conformance/run/check.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/digest.h"
#include "base/error.h"
#include "conformance/cases/suites/suite.h"
#include "conformance/graph/judge_generated.h"
#include "conformance/graph/judge_graph.h"
#include "conformance/judge/tally.h"
#include "conformance/report/conclusion.h"
#include "conformance/run/case_loop.h"
#include "conformance/run/follower.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

class CaseRunner {
 public:
  CaseRunner(const std::vector<CaseSource>& sources, TargetPool& pool, const CheckOptions& options)
      : sources_(sources), pool_(pool), options_(options) {}

  // Nothing if the filter leaves it out. After an InputError, `results` has the verdicts so far.
  void RunCase(int64_t position, int job, std::optional<CaseResults>& results) const {
    const CaseSource& source = sources_[position];
    const std::vector<TargetRecord>& records = pool_.records();
    if (!source.problem.empty()) {
      results = {position, source.name};
      for (const TargetRecord& record : records) {
        // For `files:` the folder held the target's outputs, so it has failed to deliver.
        const bool fails = source.lost && record.info.name.starts_with(kFilesPrefix);
        results->verdicts.push_back(
            fails ? FailedVerdict({FailureKind::kError, source.problem})
                  : Verdict{.status = Status::kInvalid, .note = source.problem});
      }
      return;
    }
    if (source.graph) return RunGraph(position, job, results);
    std::optional<SolvedCase> solved = Select(source);
    if (!solved) return;
    results = NotYetRun(position, solved->traits());
    if (!solved->traits().Has("invalid")) results->mode = ModeOf(solved->test().model);
    for (size_t target = 0; target < records.size(); ++target) {
      if (pool_.crash_streak(target).is_too_long() && records[target].Takes(solved->traits()))
        continue;
      results->verdicts[target] = solved->Run(records[target], pool_.Get(job, target));
      NoteCrash(*results, target);
    }
  }

  bool SelectsAny() const {
    return std::ranges::any_of(sources_, [&](const CaseSource& source) {
      return pool_.stop() || !source.problem.empty() ||
             (source.graph ? options_.filter.Matches(TraitsOfGraph(source))
                           : Select(source).has_value());
    });
  }

 private:
  CaseResults NotYetRun(int64_t position, const Traits& traits) const {
    return {.position = position,
            .name = sources_[position].name,
            .traits = traits,
            .verdicts = std::vector(pool_.records().size(),
                                    Verdict{.status = Status::kUnsupported, .note = kNotRun})};
  }

  void RunGraph(int64_t position, int job, std::optional<CaseResults>& results) const {
    const Traits traits = TraitsOfGraph(sources_[position]);
    if (!options_.filter.Matches(traits)) return;
    const GraphCase test = sources_[position].graph();
    results = NotYetRun(position, traits);
    for (size_t target = 0; target < pool_.records().size(); ++target) {
      const TargetRecord& record = pool_.records()[target];
      if (pool_.crash_streak(target).is_too_long()) continue;
      Target& worker = pool_.Get(job, target);
      results->verdicts[target] = test.recipe.empty()
                                      ? JudgeGraph(test, record, worker, options_.reference)
                                      : JudgeGenerated(test, record, RunnerOf(worker));
      NoteCrash(*results, target);
    }
  }

  void NoteCrash(const CaseResults& results, size_t target) const {
    const Verdict& verdict = results.verdicts[target];
    const bool known = IsFailure(verdict.status) && options_.baseline &&
                       !options_.baseline->IsWorse(target, results);
    if (!known) pool_.crash_streak(target).Note(verdict, results.traits);
  }

  std::optional<SolvedCase> Select(const CaseSource& source) const {
    return SolvedCase::IfSelected(source, pool_.records()[0].profile.arithmetic,
                                  {&options_.filter, 1});
  }

  const std::vector<CaseSource>& sources_;
  TargetPool& pool_;
  const CheckOptions& options_;
};

std::string DigestOfNames(const std::vector<CaseSource>& sources) {
  std::string names;
  for (const CaseSource& source : sources) names += source.name + '\n';
  return Sha256(names);
}

class Check {
 public:
  Check(std::vector<CaseSource>& sources, TargetPool& pool, const CheckOptions& options)
      : sources_(sources),
        pool_(pool),
        options_(options),
        runner_(sources, pool, options),
        report_{.filter = options.filter.text(),
                .shard = options.shard,
                .listed_cases = std::ssize(sources),
                .listed_digest = DigestOfNames(sources),
                .follows = options.follow_seed.has_value(),
                .targets = pool.records()} {
    if (report_.follows)
      follower_.emplace(*options.follow_seed, options.shard, options.filter, pool);
  }

  Report Run() && {
    RunList();
    if (report_.cases.empty() && options_.shard.count > 1 && !runner_.SelectsAny())
      report_.unproven = kNothingSelected;
    if (follower_ && !IsOver()) FollowPaths();
    report_.stopped_early = !report_.unfinished.empty();
    if (HasFailedFast()) {
      // What other jobs did meanwhile is dropped, so that the report does not depend on timing.
      const auto first = std::ranges::find_if(report_.cases, std::bind_front(&Check::Fails, this));
      report_.cases.erase(first + 1, report_.cases.end());
      report_.stopped_early = true;
    }
    return std::move(report_);
  }

 private:
  bool Fails(const CaseResults& results) const { return Failed(results, options_.baseline); }
  bool HasFailedFast() const { return options_.fail_fast && failures_ > 0; }
  bool IsOver() const { return !report_.unfinished.empty() || HasFailedFast(); }

  // Hands each case's results to `take`, from any thread, even if the run ends within it.
  void RunCases(CaseLoop loop, const std::function<bool(int64_t)>& is_wanted,
                const std::function<void(CaseResults)>& take) {
    loop.jobs = pool_.jobs(), loop.stop = pool_.stop;
    report_.unfinished = ForEachCase(sources_, loop, [&](int job, int64_t position) {
      std::optional<CaseResults> results;
      try {
        if (!is_wanted || is_wanted(position)) runner_.RunCase(position, job, results);
      } catch (const InputError&) {
        if (results) take(std::move(*results));
        throw;
      }
      if (results) take(std::move(*results));
      return !HasFailedFast();
    });
  }

  void RunList() {
    const auto progress = [&](int64_t done, int64_t total) {
      if (options_.progress) options_.progress(done, total, failures_);
    };
    std::mutex mutex;
    RunCases({.progress = progress, .shard = options_.shard}, nullptr, [&](CaseResults results) {
      if (follower_) follower_->Observe(results);
      for (Verdict& verdict : results.verdicts) verdict.trace.reset();
      failures_ += Fails(results);
      const std::scoped_lock lock(mutex);
      report_.cases.push_back(std::move(results));
    });
    std::ranges::sort(report_.cases, {}, &CaseResults::position);
  }

  void ObserveOtherShards() {
    const auto is_wanted = [&](int64_t position) {
      return !options_.shard.Holds(position) && follower_->Wants(sources_[position].name);
    };
    RunCases({}, is_wanted, [&](const CaseResults& results) { follower_->Observe(results); });
  }

  void RunProposals(const std::vector<Proposal>& proposals) {
    const int64_t first = std::ssize(sources_);
    for (const Proposal& proposal : proposals) sources_.push_back(RecipeSource(proposal.recipe));
    std::vector<std::optional<CaseResults>> all(proposals.size());
    RunCases({.first = first}, nullptr,
             [&](CaseResults results) { all[results.position - first] = std::move(results); });
    for (size_t index = 0; index < all.size(); ++index) {
      const auto ran = [](const Verdict& verdict) {
        return verdict.status != Status::kUnsupported;
      };
      if (!all[index] || std::ranges::none_of(all[index]->verdicts, ran)) continue;
      CaseResults& results = report_.cases.emplace_back(std::move(*all[index]));
      results.followed = true;
      follower_->Note(proposals[index], results);
      for (Verdict& verdict : results.verdicts) {
        if (!verdict.failure) verdict.trace.reset();
      }
      // Against a baseline, that takes the failure's function.
      failures_ += !options_.baseline && Fails(results);
    }
    if (options_.progress) options_.progress(std::ssize(sources_), 0, failures_);
  }

  void FollowPaths() {
    if (options_.shard.count > 1) ObserveOtherShards();
    while (!IsOver()) {
      const std::vector<Proposal> proposals = follower_->Propose();
      if (proposals.empty()) break;
      RunProposals(proposals);
    }
    NumberFollowedCases(report_);
    sources_.resize(report_.listed_cases);
    for (const CaseResults& results : report_.cases) {
      if (results.followed) sources_.push_back(RecipeSource(ParseRecipe(results.name)));
    }
    try {
      if (report_.unfinished.empty()) follower_->NameFunctions(report_);
    } catch (const InputError& error) {
      report_.unfinished = error.what();
    }
  }

  std::vector<CaseSource>& sources_;
  TargetPool& pool_;
  const CheckOptions& options_;
  const CaseRunner runner_;
  Report report_;
  std::optional<Follower> follower_;
  std::atomic<int64_t> failures_ = 0;
};

}  // namespace

Report RunCheck(std::vector<CaseSource>& sources, TargetPool& pool, const CheckOptions& options) {
  return Check(sources, pool, options).Run();
}

void ConfirmExample(const std::vector<CaseSource>& sources, TargetPool& pool, int job,
                    const Report& report, FailureGroup& group) {
  constexpr size_t kTries = 3;
  const TargetRecord& record = pool.records()[group.target];
  // A hang has been seen often enough by then.
  if (group.kind == FailureKind::kTimeout && pool.crash_streak(group.target).is_too_long()) return;
  Target& target = pool.Get(job, group.target);
  for (size_t tried = 0; tried < std::min(kTries, group.cases.size()); ++tried) {
    const size_t candidate = group.cases[tried];
    const CaseSource& source = sources[report.cases[candidate].position];
    if (!source.problem.empty()) return;
    if (report.cases[candidate].is_whole_model())
      return void(group.confirmation = Confirmation::kConfirmed);  // it ran in a fresh one
    target.Restart();
    const Verdict verdict =
        source.graph ? JudgeGenerated(source.graph(), record, RunnerOf(target))
                     : SolvedCase(source.Make(), record.profile.arithmetic).Run(record, target);
    if (!IsFailure(verdict.status) || verdict.failure->kind != group.kind) continue;
    group.example = candidate;
    group.confirmation = Confirmation::kConfirmed;
    return;
  }
  group.confirmation = Confirmation::kNotReproduced;
}

}  // namespace lockstep
