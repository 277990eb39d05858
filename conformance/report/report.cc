#include "conformance/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.h"
#include "base/words.h"
#include "conformance/judge/evidence.h"

namespace lockstep {

void Counts::Add(const Verdict& verdict, const Traits& traits) {
  ++by_status[static_cast<int>(verdict.status)];
  evidence += IsEvidence(verdict, traits);
  not_asked += verdict.note == kRefusedByWorker;
  not_run += verdict.note == kNotRun;
}

void Counts::Add(const Counts& other) {
  std::ranges::transform(by_status, other.by_status, by_status.begin(), std::plus());
  evidence += other.evidence;
  not_asked += other.not_asked;
  not_run += other.not_run;
}

int64_t Counts::failures() const {
  return (*this)[Status::kFail] + (*this)[Status::kCrash] + (*this)[Status::kTimeout];
}

int64_t Counts::total() const {
  return std::accumulate(by_status.begin(), by_status.end(), int64_t{0});
}

void FunctionTally::Add(const FunctionTally& other) {
  for (const auto& [name, count] : other.cases) cases[name] += count;
  never_ran.insert(other.never_ran.begin(), other.never_ran.end());
  std::erase_if(never_ran, [&](const std::string& name) { return cases.contains(name); });
}

void NumberFollowedCases(Report& report) {
  std::ranges::sort(report.cases, {}, [](const CaseResults& results) {
    return std::pair(results.followed ? results.mode : std::nullopt, results.position);
  });
  for (int64_t next = report.listed_cases; CaseResults & results : report.cases) {
    if (results.followed) results.position = next++;
  }
}

TargetSummary Summarize(const Report& report, size_t target) {
  TargetSummary summary;
  std::array<AccuracySamples, kModeCount> samples;
  for (const CaseResults& results : report.cases) {
    const Verdict& verdict = results.verdicts[target];
    summary.all.Add(verdict, results.traits);
    const std::optional<int> mode = results.mode_number();
    (mode                 ? summary.by_mode[*mode]
     : results.is_graph() ? summary.whole_models
                          : summary.invalid_models)
        .Add(verdict, results.traits);
    if (results.mode) samples[*results.mode].Add(verdict);
    for (const std::string& path : verdict.paths) ++summary.paths[path];
    for (const std::string& check : verdict.skipped) ++summary.skipped_checks[check];
    if (verdict.cost) {
      for (const auto& [key, member] : kCostKeys)
        summary.peak.*member = std::max(summary.peak.*member, (*verdict.cost).*member);
      summary.link_bytes += verdict.cost->link;
    }
    summary.too_large += verdict.note.starts_with(kTooLarge);
    if (verdict.status == Status::kWaived) ++summary.waived_by[verdict.note];
  }
  if (target < report.functions.size()) summary.functions = report.functions[target];
  if (report.campaign) summary.all = report.campaign->counts[target];
  std::ranges::transform(samples, summary.accuracy.begin(), &AccuracySamples::Measure);
  const bool whole = !report.suite.empty() &&
                     std::ssize(report.cases) == report.listed_cases + report.FollowedCount();
  for (const Waiver& waiver : report.targets[target].waivers) {
    int64_t ran = 0, &passes = summary.passes_under[waiver.id];
    for (const CaseResults& results : report.cases) {
      const Status status = results.verdicts[target].status;
      // A case that another waiver took shows nothing about this one's bug.
      const bool telling = status != Status::kUnsupported && status != Status::kWaived;
      if (!telling || !waiver.cases.Matches(results.traits)) continue;
      ++ran;
      passes += status == Status::kPass;
    }
    if (summary.waived_by.contains(waiver.id)) continue;
    if (ran > 0) summary.stale_waivers.push_back(waiver.id);
    if (ran == 0 && whole) summary.untried_waivers.push_back(waiver.id);
  }
  return summary;
}

std::set<Op> OperatorsIn(const Report& report) {
  std::set<Op> ops;
  for (const CaseResults& results : report.cases) {
    if (results.mode) ops.insert(OpOf(*results.mode));
  }
  return ops;
}

std::array<Coverage, kModeCount> SituationCoverage(const Report& report) {
  std::array<std::set<std::string_view>, kModeCount> seen;
  std::array<bool, kModeCount> has_case = {};
  for (const CaseResults& results : report.cases) {
    if (!results.mode) continue;
    has_case[*results.mode] = true;
    const auto met = [&](const Verdict& verdict) { return MetSituations(verdict, results.traits); };
    if (std::ranges::none_of(results.verdicts, met)) continue;
    for (const std::string_view word : results.traits.Words()) {
      if (IsSituation(word)) seen[*results.mode].insert(word);
    }
  }
  std::array<Coverage, kModeCount> coverage;
  for (const ModeInfo& info : kModes) {
    if (!has_case[info.mode]) continue;
    auto& [reached, missed] = coverage[info.mode];
    for (const std::string& name : RequiredSituations(info.mode).Names()) {
      (seen[info.mode].contains(name) ? reached : missed).push_back(name);
    }
  }
  return coverage;
}

std::string ReplayCommand(const Report& report, const std::string& program, size_t target,
                          const std::string& case_name, const Failure* failure) {
  std::string command = fmt::format("{} check --target {}", ShellQuote(program),
                                    ShellQuote(report.targets[target].info.name));
  const int bits = failure ? failure->vector_bits : 0;
  for (const std::string& argument : report.replay_arguments) {
    if (bits == 0 || !argument.starts_with(kVectorBitsFlag)) command += ' ' + ShellQuote(argument);
  }
  if (bits > 0) command += fmt::format(" --vector-bits {}", bits);
  return command + (case_name.starts_with('-') ? " --case=" : " --case ") + ShellQuote(case_name);
}

}  // namespace lockstep
