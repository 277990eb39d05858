#include "conformance/run/check.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/digest.h"
#include "base/error.h"
#include "conformance/graph/judge_generated.h"
#include "conformance/graph/judge_graph.h"
#include "conformance/judge/tally.h"
#include "conformance/report/conclusion.h"
#include "conformance/run/case_loop.h"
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
                       !options_.baseline->IsWorse(target, results.name, verdict);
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

}  // namespace

Report RunCheck(const std::vector<CaseSource>& sources, TargetPool& pool,
                const CheckOptions& options) {
  Report report = {.filter = options.filter.text(),
                   .shard = options.shard,
                   .listed_cases = std::ssize(sources),
                   .listed_digest = DigestOfNames(sources),
                   .targets = pool.records()};
  const CaseRunner runner(sources, pool, options);
  const auto failed = [&](const CaseResults& results) { return Failed(results, options.baseline); };
  std::mutex mutex;
  std::atomic<int64_t> failures = 0;
  const auto progress = [&](int64_t done, int64_t total) {
    if (options.progress) options.progress(done, total, failures);
  };
  const auto run = [&](int job, int64_t position) {
    std::optional<CaseResults> results;
    const auto keep = [&] {
      if (!results) return;
      failures += failed(*results);
      const std::scoped_lock lock(mutex);
      report.cases.push_back(std::move(*results));
    };
    try {
      runner.RunCase(position, job, results);
    } catch (const InputError&) {
      keep();
      throw;
    }
    keep();
    return !options.fail_fast || failures == 0;
  };
  report.unfinished = ForEachCase(
      sources,
      {.jobs = pool.jobs(), .progress = progress, .shard = options.shard, .stop = pool.stop}, run);
  std::ranges::sort(report.cases, {}, &CaseResults::position);
  report.stopped_early = !report.unfinished.empty();
  if (report.cases.empty() && options.shard.count > 1 && !runner.SelectsAny())
    report.unproven = kNothingSelected;
  if (options.fail_fast && failures > 0) {
    // What other jobs did meanwhile is dropped, so that the report does not depend on timing.
    report.cases.erase(std::ranges::find_if(report.cases, failed) + 1, report.cases.end());
    report.stopped_early = true;
  }
  return report;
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
