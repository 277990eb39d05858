#include "conformance/report/wording.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/words.h"
#include "conformance/judge/evidence.h"
#include "conformance/report/answer.h"

namespace lockstep {
namespace {

constexpr size_t kMaxListed = 10, kMaxPaths = 60;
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
                                        "time out",
                                        "break the calling convention"};
static_assert(std::size(kKindPhrases) == std::size(kFailureKindNames));

std::string CountsText(const Counts& counts) {
  std::vector<std::string> parts;
  for (int status = 0; status < kStatusCount; ++status) {
    int64_t count = counts.by_status[status];
    if (static_cast<Status>(status) == Status::kUnsupported) count -= counts.not_run;
    if (count > 0) parts.push_back(fmt::format("{} {}", count, kStatusNames[status]));
  }
  if (counts.not_run > 0) parts.push_back(fmt::format("{} {}", counts.not_run, kNotRun));
  return Join(parts, ", ");
}

// "passed/all", which is short enough for four targets in a row, then any failures.
std::string Cell(const Counts& counts, Status good) {
  std::string text = fmt::format("{}/{}", counts[good], counts.total());
  if (counts.not_run == counts.total()) return "not run";
  if (counts[Status::kUnsupported] == counts.total()) return "unsupported";
  if (counts.not_asked + counts[Status::kUnsupported] == counts.total()) return "not asked";
  if (counts[Status::kWaived] > 0) text += fmt::format(", {} waived", counts[Status::kWaived]);
  if (counts.failures() > 0) text += fmt::format(", {} FAIL", counts.failures());
  return text;
}

// Of too many, the rarest.
std::string Tallies(const std::map<std::string, int64_t>& tallies, size_t most = kMaxListed) {
  std::vector<std::pair<std::string, int64_t>> listed(tallies.begin(), tallies.end());
  if (listed.size() > most)
    std::ranges::sort(listed, {}, [](const auto& one) { return std::tie(one.second, one.first); });
  std::vector<std::string> parts;
  for (const auto& [name, count] : std::span(listed).first(std::min(listed.size(), most)))
    parts.push_back(fmt::format("{} ({})", Printable(name), count));
  if (listed.size() > most) parts.push_back(fmt::format("{} more", listed.size() - most));
  return Join(parts, ", ");
}

// The least margin and the largest error.
std::optional<Accuracy> Worst(const std::vector<TargetSummary>& summaries, Mode mode) {
  std::optional<Accuracy> worst;
  for (const TargetSummary& summary : summaries) {
    const std::optional<Accuracy>& own = summary.accuracy[mode];
    if (!own) continue;
    if (!worst) worst = own;
    if (own->margin) worst->margin = std::min(*own->margin, worst->margin.value_or(INFINITY));
    worst->error = std::max(worst->error, own->error);
    if (std::fabs(own->bias) > std::fabs(worst->bias)) worst->bias = own->bias;
  }
  return worst;
}

std::vector<std::vector<std::string>> OperatorRows(const Report& report,
                                                   const std::vector<Reached>& reached) {
  std::vector<std::vector<std::string>> rows = {{"operator"}};
  for (const TargetRecord& target : report.targets) rows[0].push_back(Printable(target.info.name));
  for (size_t index = 0; const CaseResults* results : ResultsOf(report, reached)) {
    const Reached& op = reached[index++];
    if (!results) continue;
    auto& row = rows.emplace_back(1, OperatorLabel(op));
    if (results->mode) row[0] += fmt::format(" {}", Info(*results->mode).name);
    if (op.runs > 1) row[0] += fmt::format(", run {} times", op.runs);
    for (const Verdict& verdict : results->verdicts)
      row.emplace_back(IsFailure(verdict.status) ? "FAIL" : StatusName(verdict.status));
  }
  return rows;
}

// An operator's modes share a row, unless one of them fails.
std::vector<std::vector<int>> ModesByRow(const std::vector<TargetSummary>& summaries,
                                         bool by_mode) {
  std::set<std::string> failing;
  for (const TargetSummary& summary : summaries) {
    for (int mode = 0; mode < kAllModeCount; ++mode) {
      if (summary.by_mode[mode].failures() > 0) failing.insert(FamilyOfMode(mode));
    }
  }
  std::vector<std::vector<int>> rows;
  for (int mode = 0; mode < kAllModeCount; ++mode) {
    if (summaries[0].by_mode[mode].total() == 0) continue;
    const std::string family = FamilyOfMode(mode);
    if (by_mode || failing.contains(family) || rows.empty() ||
        FamilyOfMode(rows.back()[0]) != family)
      rows.emplace_back();
    rows.back().push_back(mode);
  }
  return rows;
}

std::vector<std::vector<std::string>> RowsOfOperators(const Report& report,
                                                      const std::vector<TargetSummary>& summaries,
                                                      bool by_mode) {
  constexpr size_t kMaxOperatorRows = 40;
  if (ReachedIn(report) && ReachedIn(report)->size() <= kMaxOperatorRows)
    return OperatorRows(report, *ReachedIn(report));
  if (report.campaign) return {{}};
  const auto coverage = SituationCoverage(report);
  const bool with_situations = !report.suite.empty();
  std::vector<std::vector<std::string>> rows = {{"passed/cases"}};
  for (const TargetRecord& target : report.targets) rows[0].push_back(Printable(target.info.name));
  if (with_situations) rows[0].emplace_back("situations");
  const size_t plain_columns = rows[0].size();
  for (const std::vector<int>& modes : ModesByRow(summaries, by_mode)) {
    auto& row = rows.emplace_back(1, (modes.size() == 1 ? NameOfMode : FamilyOfMode)(modes[0]));
    for (const TargetSummary& summary : summaries) {
      Counts counts;
      for (const int mode : modes) counts.Add(summary.by_mode[mode]);
      row.push_back(Cell(counts, Status::kPass));
    }
    if (modes[0] >= kModeCount) continue;
    const Mode first = kModes[modes[0]].mode;
    size_t reached = 0, missed = 0;
    for (const int mode : modes)
      reached += coverage[mode].reached.size(), missed += coverage[mode].missed.size();
    if (with_situations) row.push_back(fmt::format("{}/{}", reached, reached + missed));
    const std::optional<Accuracy> worst = Worst(summaries, first);
    if (!worst || modes.size() > 1) continue;
    row.insert(row.end(), {worst->MarginText(), worst->PrecisionText(first)});
    if (rows[0].size() == plain_columns) rows[0].insert(rows[0].end(), {"margin", "precision"});
  }
  if (summaries[0].invalid_models.total() > summaries[0].invalid_models[Status::kInvalid]) {
    auto& row = rows.emplace_back(1, "invalid, refused");
    for (const TargetSummary& summary : summaries) {
      row.push_back(Cell(summary.invalid_models, Status::kRefused));
    }
  }
  return rows;
}

std::string CostText(const Cost& cost) {
  std::vector<std::string> parts;
  if (cost.stack > 0) parts.push_back(fmt::format("{} bytes of stack", cost.stack));
  parts.push_back(fmt::format("{} bytes of scratch and {} of persistent memory", cost.scratch,
                              cost.persistent));
  if (cost.cycles > 0) parts.push_back(fmt::format("{} cycles", cost.cycles));
  if (cost.instructions > 0) parts.push_back(fmt::format("{} instructions", cost.instructions));
  return Join(parts, ", ");
}

}  // namespace

std::vector<TargetSummary> Summaries(const Report& report) {
  std::vector<TargetSummary> summaries;
  for (size_t target = 0; target < report.targets.size(); ++target) {
    summaries.push_back(Summarize(report, target));
  }
  return summaries;
}

std::string RunLine(const Report& report) {
  std::string text = report.campaign        ? "Campaign with"
                     : report.suite.empty() ? "Given cases,"
                                            : "Suite " + Printable(report.suite) + ',';
  text += fmt::format(" seed {}", report.seed);
  if (!report.filter.empty()) text += fmt::format(", filter '{}'", Printable(report.filter));
  if (report.shard.count > 1) text += ", shard " + report.shard.Text();
  if (report.campaign) return text;
  const int64_t followed = report.FollowedCount();
  text += fmt::format(": {} cases", std::ssize(report.cases) - followed);
  return followed == 0 ? text
                       : text + fmt::format(", and {} more that follow the code paths", followed);
}

std::string LoosenedClause(const Report& report) {
  return report.campaign ? report.campaign->loosened : LoosenedClause(Fingerprints(report.targets));
}

std::string OutcomeLine(const Report& report, const Conclusion& conclusion) {
  if (conclusion.exit_code == 2)
    return "ERROR: " + Printable(Join(Split(conclusion.unproven, "\n"), " "));
  if (report.campaign) {
    return conclusion.exit_code == 1 ? "FAILED: " + report.campaign->tally
                                     : "OK: " + report.campaign->tally + LoosenedClause(report);
  }
  int64_t failures = 0, passes = 0;
  for (const CaseResults& results : report.cases) {
    for (const Verdict& verdict : results.verdicts) {
      failures += IsFailure(verdict.status);
      passes += verdict.status == Status::kPass;
    }
  }
  const char* const stopped = !report.unfinished.empty() ? ", before the run was cut short"
                              : report.stopped_early     ? ", stopped at the first"
                                                         : "";
  if (conclusion.exit_code == 1 && report.baseline) {
    return fmt::format("FAILED: {} worse than in the baseline{}", report.baseline->worse.size(),
                       stopped);
  }
  if (conclusion.exit_code == 1) {
    return fmt::format("FAILED: {} of {} results{}", failures,
                       report.cases.size() * report.targets.size(), stopped);
  }
  return fmt::format(
      "OK: {} passed, {}{}", passes,
      failures > 0 ? fmt::format("{} failed as in the baseline", failures) : "none failed",
      LoosenedClause(report));
}

std::vector<std::vector<std::string>> TableRows(const Report& report,
                                                const std::vector<TargetSummary>& summaries,
                                                bool by_mode) {
  std::vector<std::vector<std::string>> rows = RowsOfOperators(report, summaries, by_mode);
  if (summaries[0].whole_models.total() > 0) {
    auto& row = rows.emplace_back(1, "whole model");
    for (const TargetSummary& summary : summaries)
      row.push_back(Cell(summary.whole_models, Status::kPass));
  }
  return rows;
}

std::string TargetHeadline(const TargetRecord& target, const TargetSummary& summary) {
  return fmt::format("{}{}, profile {}: {}", Printable(target.info.name),
                     target.info.emulated ? " (emulated)" : "", Printable(target.profile.name),
                     CountsText(summary.all));
}

std::string ShortFunctionName(std::string_view name) {
  std::string text;
  size_t start = 0, scope_end = 0;  // of the qualified name that `text` ends in
  int depth = 0;
  for (const char letter : Replaced(name, "(anonymous namespace)::", "")) {
    depth += (letter == '(') - (letter == ')');
    if (depth > 0 || letter == ')') continue;
    text += letter;
    if (text.ends_with("::")) {
      text.erase(start, scope_end - start);
      scope_end = text.size();
      if (scope_end == start + 2) start = scope_end;  // it follows a template's arguments
    } else if (std::string_view(" <>,&*").find(letter) != std::string_view::npos) {
      start = scope_end = text.size();
    }
  }
  return text;
}

std::vector<std::pair<std::string, std::string>> TargetNotes(const TargetRecord& target,
                                                             const TargetSummary& summary) {
  std::vector<std::pair<std::string, std::string>> notes;
  const auto line = [&](std::string_view label, const std::string& content) {
    if (!content.empty()) notes.emplace_back(label, content);
  };
  if (const auto bits = target.info.identity.find(kVectorBitsKey);
      bits != target.info.identity.end())
    line("bits in a vector", Printable(bits->second));
  line("loosened", Join(Loosenings(target.profile), "; "));
  // Our own kernels have no fallback; the JSON lists their paths.
  if (target.info.name.find(':') != std::string::npos || target.info.capabilities().is_library)
    line("code paths", Tallies(summary.paths, kMaxPaths));
  std::map<std::string, int64_t> functions;
  for (const auto& [name, cases] : summary.functions.cases) {
    if (cases > 0) functions[ShortFunctionName(name)] += cases;
  }
  line("functions", Tallies(functions));
  std::set<std::string> never_ran;
  for (const std::string& name : summary.functions.never_ran)
    never_ran.insert(ShortFunctionName(name));
  line("functions that never ran, unless inlined",
       Printable(Listed({never_ran.begin(), never_ran.end()}, kMaxPaths)));
  if (summary.link_bytes > 0) {
    line("the most that a case took", CostText(summary.peak));
    // A byte takes ten bits on a UART.
    line("link", fmt::format("{} bytes, or {:.1f} minutes at 115200 baud", summary.link_bytes,
                             static_cast<double>(summary.link_bytes) / 11520 / 60));
  }
  if (summary.too_large > 0)
    line("warning", fmt::format("{} cases were {}", summary.too_large, kTooLarge));
  line("checks skipped", Tallies(summary.skipped_checks));
  for (const auto& [id, count] : summary.waived_by) {
    const auto passes = summary.passes_under.find(id);
    line("waived", fmt::format("{} ({}); passing cases that it covers: {}", Printable(id), count,
                               passes == summary.passes_under.end() ? 0 : passes->second));
  }
  line("warning: stale waivers, which cover no failure here",
       Printable(Join(summary.stale_waivers, ", ")));
  line("waivers that no case here puts to the test",
       Printable(Join(summary.untried_waivers, ", ")));
  if (!target.info.capabilities().build_of.empty() && target.waivers.empty() &&
      summary.all.failures() > 0)
    line("note", "--waivers litert sets LiteRT's known bugs aside");
  line("warning: biased", BiasText(summary));
  if (summary.all[Status::kAccepted] > 0) {
    line("warning", fmt::format("accepted {} invalid models", summary.all[Status::kAccepted]));
  }
  return notes;
}

std::string GroupHeadline(const FailureGroup& group) {
  const int64_t failing = std::ssize(group.cases) + group.duplicates;
  return fmt::format(
      "{}: {} of {} {}{}", group.selection.empty() ? "all cases" : Printable(group.selection),
      failing, failing + group.passing, kKindPhrases[static_cast<int>(group.kind)],
      group.path.empty() ? "" : fmt::format(", on the path \"{}\"", Printable(group.path)));
}

std::string FailureText(const Failure& failure) {
  std::string text = Printable(failure.message, /*keep_newlines=*/true);
  if (failure.wrong_elements > 1) {
    text += fmt::format("\n{} elements are wrong, by up to {:.3g} beyond what is allowed",
                        failure.wrong_elements, failure.max_error);
  }
  const std::string hint = HintText(failure);
  return hint.empty() ? text : text + '\n' + hint;
}

std::string HintText(const Failure& failure) {
  const std::string keys = Printable(Join(failure.passing_keys, ", "));
  if (failure.passing_profiles.empty())
    return keys.empty() ? ""
                        : fmt::format("it would pass with {} in its profile; see `identify`", keys);
  return fmt::format("it would pass with --profile {}{}",
                     Printable(Join(failure.passing_profiles, " or ")),
                     keys.empty() ? "" : ", which has " + keys);
}

std::string MatchesText(const std::vector<Match>& matches) {
  constexpr size_t kMaxMatches = 3;
  std::vector<std::string> lines;
  for (const auto& [name, summary] :
       std::span(matches).first(std::min(matches.size(), kMaxMatches)))
    lines.push_back(
        Printable(fmt::format("{} like {}: {}", lines.empty() ? "behaves" : "or", name, summary)));
  if (matches.size() > kMaxMatches)
    lines.push_back(fmt::format("or like {} more", matches.size() - kMaxMatches));
  return Join(lines, "\n");
}

std::string BiasText(const TargetSummary& summary) {
  std::vector<std::string> parts;
  for (const ModeInfo& info : kModes) {
    const std::optional<Accuracy>& accuracy = summary.accuracy[info.mode];
    if (!accuracy || !accuracy->IsBiased()) continue;
    parts.push_back(fmt::format("{} is {:.2f} steps too {} on average", ModeName(info.mode),
                                std::fabs(accuracy->bias), accuracy->bias > 0 ? "high" : "low"));
  }
  return Join(parts, "; ");
}

std::string BaselineLine(const Comparison& baseline) {
  std::string text =
      fmt::format("Against {}: {} worse, {} failing as before, {} better", Printable(baseline.file),
                  baseline.worse.size(), baseline.known.size(), baseline.better);
  if (baseline.absent > 0) text += fmt::format(", {} not in it", baseline.absent);
  return text;
}

std::string ChangeText(const Regression& regression) {
  if (!regression.loosened.empty()) return "is judged more loosely: " + regression.loosened;
  return fmt::format("was {}, is now {}", StatusOrMissing(regression.before),
                     StatusOrMissing(regression.now));
}

}  // namespace lockstep
