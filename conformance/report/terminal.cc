#include "conformance/report/terminal.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/text.h"
#include "models/words.h"

namespace lockstep {
namespace {

constexpr size_t kMaxListed = 10;
constexpr const char* kKindPhrases[] = {"give a wrong value",
                                        "leave a wrong state",
                                        "give a wrong shape or type",
                                        "are inferred wrongly",
                                        "change an input",
                                        "differ when repeated",
                                        "write out of bounds",
                                        "end in an error",
                                        "are declined",
                                        "crash",
                                        "time out"};
static_assert(std::size(kKindPhrases) == std::size(kFailureKindNames));

std::string CountsText(const Counts& counts) {
  std::vector<std::string> parts;
  for (int status = 0; status < kStatusCount; ++status) {
    if (counts.by_status[status] == 0) continue;
    parts.push_back(fmt::format("{} {}", counts.by_status[status], kStatusNames[status]));
  }
  return Join(parts, ", ");
}

// "passed/all", which is short enough for four targets in a row, then any failures.
std::string Cell(const Counts& counts, Status good) {
  std::string text = fmt::format("{}/{}", counts[good], counts.total());
  if (counts[Status::kUnsupported] == counts.total()) return "unsupported";
  if (counts[Status::kWaived] > 0) text += fmt::format(", {} waived", counts[Status::kWaived]);
  if (counts.failures() > 0) text += fmt::format(", {} FAIL", counts.failures());
  return text;
}

std::string Aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

std::string Table(const Report& report, const std::vector<TargetSummary>& summaries) {
  const auto coverage = SituationCoverage(report);
  const bool with_situations = !report.suite.empty();
  std::vector<std::vector<std::string>> rows = {{"passed/cases"}};
  for (const TargetRecord& target : report.targets) rows[0].push_back(Printable(target.info.name));
  if (with_situations) rows[0].emplace_back("situations");
  for (const ModeInfo& info : kModes) {
    if (summaries[0].by_mode[info.mode].total() == 0) continue;
    auto& row = rows.emplace_back(1, ModeName(info.mode));
    for (const TargetSummary& summary : summaries) {
      row.push_back(Cell(summary.by_mode[info.mode], Status::kPass));
    }
    const auto& [reached, missed] = coverage[info.mode];
    if (with_situations) {
      row.push_back(fmt::format("{}/{}", reached.size(), reached.size() + missed.size()));
    }
  }
  if (summaries[0].invalid_models.total() > summaries[0].invalid_models[Status::kInvalid]) {
    auto& row = rows.emplace_back(1, "invalid, refused");
    for (const TargetSummary& summary : summaries) {
      row.push_back(Cell(summary.invalid_models, Status::kRefused));
    }
  }
  return rows.size() > 1 ? Aligned(rows) + '\n' : "";
}

std::string Tallies(const std::map<std::string, int64_t>& tallies) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : tallies) {
    if (parts.size() < kMaxListed) parts.push_back(fmt::format("{} ({})", Printable(name), count));
  }
  if (tallies.size() > kMaxListed)
    parts.push_back(fmt::format("{} more", tallies.size() - kMaxListed));
  return Join(parts, ", ");
}

std::string TargetLines(const TargetRecord& target, const TargetSummary& summary) {
  std::string text = fmt::format("{}{}, profile {}: {}\n", Printable(target.info.name),
                                 target.info.emulated ? " (emulated)" : "",
                                 Printable(target.profile.name), CountsText(summary.all));
  const auto line = [&](std::string_view label, const std::string& content) {
    if (!content.empty()) text += fmt::format("  {}: {}\n", label, content);
  };
  line("loosened", Join(Loosenings(target.profile), "; "));
  // Our own kernels have dozens of paths and no fallback; the JSON lists them.
  if (target.info.name.find(':') != std::string::npos) line("code paths", Tallies(summary.paths));
  line("checks skipped", Tallies(summary.skipped_checks));
  line("waived", Tallies(summary.waived_by));
  line("warning: stale waivers, which cover no failure here",
       Printable(Join(summary.stale_waivers, ", ")));
  if (summary.all[Status::kAccepted] > 0) {
    line("warning", fmt::format("accepted {} invalid models", summary.all[Status::kAccepted]));
  }
  return text;
}

std::string Indented(const std::string& message) {
  return Join(Split(Printable(message, /*keep_newlines=*/true), "\n"), "\n          ");
}

std::string GroupLines(const Report& report, const FailureGroup& group,
                       const std::string& program) {
  const CaseResults& example = report.cases[group.example];
  const Failure& failure = *example.verdicts[group.target].failure;
  std::string text =
      fmt::format("FAIL {}: {}\n  case:   {}\n          {}\n",
                  Printable(report.targets[group.target].info.name), GroupHeadline(group),
                  Printable(example.name), Indented(failure.message));
  if (failure.wrong_elements > 1) {
    text += fmt::format("          {} elements are wrong, by up to {:.3g} beyond what is allowed\n",
                        failure.wrong_elements, failure.max_error);
  }
  if (!failure.passing_profiles.empty()) {
    text += fmt::format("          it would pass with --profile {}\n",
                        Printable(Join(failure.passing_profiles, " or ")));
  }
  if (group.confirmation == Confirmation::kNotReproduced) {
    text += "          it did not recur in a fresh worker: suspect an earlier case, or chance\n";
  }
  const bool shrunk = !group.shrunk_case.empty();
  if (shrunk) {
    text += fmt::format("  shrunk: {}\n          {}\n", Printable(group.shrunk_case),
                        Indented(group.shrunk_message));
  }
  return text +
         fmt::format("  replay: {}\n\n", ReplayCommand(report, program, group.target,
                                                       shrunk ? group.shrunk_case : example.name));
}

// Bad operators always; other cases that did not pass, if the user named them.
std::string CaseNotes(const Report& report) {
  std::string text;
  size_t listed = 0;
  for (const CaseResults& results : report.cases) {
    for (size_t target = 0; target < results.verdicts.size(); ++target) {
      const Verdict& verdict = results.verdicts[target];
      const bool invalid = verdict.status == Status::kInvalid;
      const bool shown = invalid ? target == 0 : report.suite.empty() && !verdict.note.empty();
      if (!shown || (!invalid && ++listed > kMaxListed)) continue;
      const std::string on = invalid ? "" : " on " + Printable(report.targets[target].info.name);
      text += fmt::format("{}{}: {}\n          {}\n", StatusName(verdict.status), on,
                          Printable(results.name), Indented(verdict.note));
      if (verdict.failure)
        text += fmt::format("          {}\n", Indented(verdict.failure->message));
    }
  }
  return text.empty() ? text : text + '\n';
}

std::string LastLine(const Report& report, const std::vector<TargetSummary>& summaries) {
  int64_t failures = 0, passes = 0;
  for (const TargetSummary& summary : summaries) {
    failures += summary.all.failures();
    passes += summary.all[Status::kPass];
  }
  if (failures > 0) {
    return fmt::format("FAILED: {} of {} results{}\n", failures,
                       report.cases.size() * summaries.size(),
                       report.stopped_early ? ", stopped at the first" : "");
  }
  const std::string reason = UnprovenReason(report);
  if (!reason.empty()) return fmt::format("ERROR: {}\n", Printable(reason));
  return fmt::format("OK: {} passed, none failed\n", passes);
}

}  // namespace

std::string GroupHeadline(const FailureGroup& group) {
  return fmt::format("{}: {} of {} {}", group.selection.empty() ? "all cases" : group.selection,
                     group.cases.size(), group.cases.size() + group.passing,
                     kKindPhrases[static_cast<int>(group.kind)]);
}

std::string TerminalReport(const Report& report, const std::string& program) {
  std::vector<TargetSummary> summaries;
  for (size_t target = 0; target < report.targets.size(); ++target) {
    summaries.push_back(Summarize(report, target));
  }
  std::string text;
  if (!report.suite.empty()) {
    text += fmt::format("Suite {}, seed {}", Printable(report.suite), report.seed);
    if (!report.filter.empty()) text += fmt::format(", filter '{}'", Printable(report.filter));
    if (report.shard.count > 1) text += ", shard " + report.shard.Text();
    text += fmt::format(": {} cases\n\n", report.cases.size());
  }
  text += Table(report, summaries) + CaseNotes(report);
  for (const FailureGroup& group : report.groups) text += GroupLines(report, group, program);
  for (size_t target = 0; target < report.targets.size() && !report.cases.empty(); ++target) {
    text += TargetLines(report.targets[target], summaries[target]);
  }
  return text + LastLine(report, summaries);
}

}  // namespace lockstep
