#include "conformance/run/check.h"

#include <algorithm>
#include <mutex>

#include "models/base/parallel.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

std::optional<CaseResults> RunCase(const CaseSource& source, TargetPool& pool, int job,
                                   const Selection& filter) {
  const std::vector<TargetRecord>& records = pool.records();
  CaseResults results = {.name = source.name};
  if (!source.make) {
    results.verdicts.assign(records.size(), {.status = Status::kInvalid, .note = source.problem});
    return results;
  }
  auto solved = SolvedCase::IfSelected(source.make(), records[0].profile.arithmetic, {&filter, 1});
  if (!solved) return std::nullopt;
  if (!solved->traits().Has("invalid")) results.mode = ModeOf(solved->test().model);
  results.traits = solved->traits();
  for (size_t target = 0; target < records.size(); ++target) {
    results.verdicts.push_back(solved->Run(records[target], pool.Get(job, target)));
  }
  return results;
}

}  // namespace

Report RunCheck(const std::vector<CaseSource>& sources, TargetPool& pool,
                const CheckOptions& options) {
  Report report = {.filter = options.filter.text(),
                   .shard = options.shard,
                   .listed_cases = std::ssize(sources),
                   .targets = pool.records()};
  const auto failed = [&](const CaseResults& results) { return Failed(results, options.baseline); };
  std::vector<int64_t> positions;
  for (int64_t position = 0; position < std::ssize(sources); ++position) {
    if (options.shard.Holds(position)) positions.push_back(position);
  }

  std::mutex mutex;
  int64_t done = 0, failures = 0;
  ForEachInParallel(std::ssize(positions), pool.jobs(), [&](int job, int64_t item) {
    const int64_t position = positions[item];
    std::optional<CaseResults> results = RunCase(sources[position], pool, job, options.filter);
    const std::scoped_lock lock(mutex);
    if (results) {
      results->position = position;
      failures += failed(*results);
      report.cases.push_back(std::move(*results));
    }
    if (options.progress) options.progress(++done, std::ssize(positions), failures);
    return !options.fail_fast || failures == 0;
  });

  std::ranges::sort(report.cases, {}, &CaseResults::position);
  if (options.fail_fast && failures > 0) {
    // What other jobs did meanwhile is dropped, so that the report does not depend on timing.
    report.cases.erase(std::ranges::find_if(report.cases, failed) + 1, report.cases.end());
    report.stopped_early = true;
  }
  return report;
}

void ConfirmExamples(const std::vector<CaseSource>& sources, TargetPool& pool, Report& report) {
  constexpr size_t kTries = 3;
  ForEachInParallel(std::ssize(report.groups), pool.jobs(), [&](int job, int64_t index) {
    FailureGroup& group = report.groups[index];
    const TargetRecord& record = pool.records()[group.target];
    Target& target = pool.Get(job, group.target);
    group.confirmation = Confirmation::kNotReproduced;
    for (size_t tried = 0; tried < std::min(kTries, group.cases.size()); ++tried) {
      const size_t candidate = group.cases[tried];
      target.Restart();
      SolvedCase solved(sources[report.cases[candidate].position].make(),
                        record.profile.arithmetic);
      const Verdict verdict = solved.Run(record, target);
      if (!IsFailure(verdict.status) || verdict.failure->kind != group.kind) continue;
      group.example = candidate;
      group.confirmation = Confirmation::kConfirmed;
      break;
    }
    return true;
  });
}

}  // namespace lockstep
