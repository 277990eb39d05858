#include "conformance/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "models/base/text.h"

namespace lockstep {
namespace {

void Count(const Verdict& verdict, Counts& counts) {
  ++counts.by_status[static_cast<int>(verdict.status)];
  counts.bound_used = std::max(counts.bound_used, verdict.bound_used);
}

bool AnyVerdict(const Report& report, bool (*has)(Status)) {
  return std::ranges::any_of(report.cases, [&](const CaseResults& results) {
    return std::ranges::any_of(results.verdicts, has, &Verdict::status);
  });
}

}  // namespace

int64_t Counts::failures() const {
  return (*this)[Status::kFail] + (*this)[Status::kCrash] + (*this)[Status::kTimeout];
}

int64_t Counts::total() const {
  return std::accumulate(by_status.begin(), by_status.end(), int64_t{0});
}

TargetSummary Summarize(const Report& report, size_t target) {
  TargetSummary summary;
  for (const CaseResults& results : report.cases) {
    const Verdict& verdict = results.verdicts[target];
    Count(verdict, summary.all);
    Count(verdict, results.mode ? summary.by_mode[*results.mode] : summary.invalid_models);
    for (const std::string& path : verdict.paths) ++summary.paths[path];
    for (const std::string& check : verdict.skipped) ++summary.skipped_checks[check];
    if (verdict.status == Status::kWaived) ++summary.waived_by[verdict.note];
  }
  for (const Waiver& waiver : report.targets[target].waivers) {
    const auto selected = [&](const CaseResults& results) {
      return results.verdicts[target].status != Status::kUnsupported &&
             waiver.cases.Matches(results.traits);
    };
    // A whole run shows too that a waiver selects nothing at all.
    const bool whole = !report.suite.empty() && std::ssize(report.cases) == report.listed_cases;
    if (!summary.waived_by.contains(waiver.id) &&
        (whole || std::ranges::any_of(report.cases, selected))) {
      summary.stale_waivers.push_back(waiver.id);
    }
  }
  return summary;
}

std::array<Coverage, kModeCount> SituationCoverage(const Report& report) {
  std::array<std::set<std::string_view>, kModeCount> seen;
  for (const CaseResults& results : report.cases) {
    if (!results.mode) continue;
    for (const std::string_view word : results.traits.Words()) {
      if (word.find('=') == word.npos) seen[*results.mode].insert(word);
    }
  }
  std::array<Coverage, kModeCount> coverage;
  for (const ModeInfo& info : kModes) {
    if (seen[info.mode].empty()) continue;
    auto& [reached, missed] = coverage[info.mode];
    for (const std::string& name : RequiredSituations(info.mode).Names()) {
      (seen[info.mode].contains(name) ? reached : missed).push_back(name);
    }
  }
  return coverage;
}

std::string UnprovenReason(const Report& report) {
  if (AnyVerdict(report, [](Status status) { return status == Status::kInvalid; })) {
    return "an operator or a case is invalid";
  }
  if (report.stopped_early) return "--fail-fast stopped the run before its end";
  if (report.cases.empty()) {
    const bool empty_shard = report.shard.count > 1 && report.listed_cases > 0;
    return empty_shard ? "" : "nothing was checked: no case is selected";
  }
  for (size_t target = 0; target < report.targets.size(); ++target) {
    const bool passed = std::ranges::any_of(report.cases, [&](const CaseResults& results) {
      return results.verdicts[target].status == Status::kPass;
    });
    if (!passed) {
      return fmt::format("nothing was checked: {} passed no valid case",
                         report.targets[target].info.name);
    }
  }
  return "";
}

int ExitCode(const Report& report) {
  if (report.baseline ? !report.baseline->worse.empty() : AnyVerdict(report, IsFailure)) return 1;
  return UnprovenReason(report).empty() ? 0 : 2;
}

std::string ReplayCommand(const Report& report, const std::string& program, size_t target,
                          const std::string& case_name) {
  std::string command = fmt::format("{} check --target {}", ShellQuote(program),
                                    ShellQuote(report.targets[target].info.name));
  for (const std::string& argument : report.replay_arguments) command += ' ' + ShellQuote(argument);
  return command + (case_name.starts_with('-') ? " --case=" : " --case ") + ShellQuote(case_name);
}

}  // namespace lockstep
