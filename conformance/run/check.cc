#include "conformance/run/check.h"

#include <algorithm>
#include <mutex>

#include "models/validate.h"

namespace lockstep {
namespace {

std::optional<CaseResults> RunCase(const CaseSource& source, TargetPool& pool, int job,
                                   const Selection& filter) {
  const std::vector<Subject>& subjects = pool.subjects();
  CaseResults results = {.name = source.name};
  if (!source.make) {
    results.verdicts.assign(subjects.size(), {.status = Status::kInvalid, .note = source.problem});
    return results;
  }
  Case test = source.make();
  const bool filters_early = !filter.text().empty() && !filter.names_situations();
  if (filters_early && !filter.Matches(TraitsOf(test))) return std::nullopt;
  Trial trial(std::move(test), subjects[0].profile.arithmetic);
  if (!filter.Matches(trial.traits())) return std::nullopt;

  if (!trial.traits().Has("invalid")) results.mode = ModeOf(trial.test().model);
  results.traits = trial.traits();
  for (size_t subject = 0; subject < subjects.size(); ++subject) {
    results.verdicts.push_back(trial.Run(subjects[subject], pool.Get(job, subject)));
  }
  return results;
}

}  // namespace

bool Failed(const CaseResults& results, const Baseline* baseline) {
  for (size_t target = 0; target < results.verdicts.size(); ++target) {
    const Verdict& verdict = results.verdicts[target];
    if (baseline ? baseline->IsWorse(target, results.name, verdict) : IsFailure(verdict.status))
      return true;
  }
  return false;
}

std::vector<TargetRecord> TargetRecords(const TargetPool& pool) {
  std::vector<TargetRecord> targets;
  for (const Subject& subject : pool.subjects()) {
    targets.push_back({subject.info, subject.profile, subject.waivers});
  }
  return targets;
}

Report RunCheck(const std::vector<CaseSource>& sources, TargetPool& pool,
                const CheckOptions& options) {
  Report report = {.filter = options.filter.text(),
                   .shard = options.shard,
                   .listed_cases = std::ssize(sources),
                   .targets = TargetRecords(pool)};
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
    const Subject& subject = pool.subjects()[group.target];
    Target& target = pool.Get(job, group.target);
    group.confirmation = Confirmation::kNotReproduced;
    for (size_t tried = 0; tried < std::min(kTries, group.cases.size()); ++tried) {
      const size_t candidate = group.cases[tried];
      target.Restart();
      Trial trial(sources[report.cases[candidate].position].make(), subject.profile.arithmetic);
      const Verdict verdict = trial.Run(subject, target);
      if (!IsFailure(verdict.status) || verdict.failure->kind != group.kind) continue;
      group.example = candidate;
      group.confirmation = Confirmation::kConfirmed;
      break;
    }
    return true;
  });
}

}  // namespace lockstep
