#include "conformance/report/terminal.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/words.h"
#include "conformance/judge/evidence.h"
#include "conformance/judge/graph_account.h"
#include "conformance/report/answer.h"

namespace lockstep {
namespace {

constexpr size_t kMaxNotes = 10;

}  // namespace

std::string Indented(const std::string& message) {
  return Join(Split(Printable(message, /*keep_newlines=*/true), "\n"), "\n          ");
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

std::string GroupLines(const Report& report, const FailureGroup& group,
                       const std::string& program) {
  const CaseResults& example = report.cases[group.example];
  const Failure& failure = *example.verdicts[group.target].failure;
  std::string text =
      fmt::format("FAIL {}: {}\n  case:   {}\n          {}\n",
                  Printable(report.targets[group.target].info.name), GroupHeadline(group),
                  Printable(example.name), Indented(FailureText(failure)));
  if (group.confirmation == Confirmation::kNotReproduced) {
    text += fmt::format("          {}\n", kNotReproducedText);
  }
  const bool shrunk = !group.shrunk_case.empty();
  if (shrunk) {
    text += fmt::format("  shrunk: {}\n          {}\n", Printable(group.shrunk_case),
                        Indented(group.shrunk_message));
  }
  if (!group.matches.empty())
    text += fmt::format("  cause:  {}\n", Indented(MatchesText(group.matches)));
  if (const auto& account = example.verdicts[group.target].graph;
      account && account->reduced && !shrunk)
    text += "          --out DIR saves the smallest model that shows it, with its inputs\n";
  if (!group.folder.empty()) text += fmt::format("  folder: {}\n", Printable(group.folder));
  return text + fmt::format("  replay: {}\n",
                            ReplayCommand(report, program, group.target,
                                          shrunk ? group.shrunk_case : example.name, &failure));
}

std::string CaseNotes(const Report& report) {
  std::string text;
  size_t listed = 0;
  for (const CaseResults& results : report.cases) {
    for (size_t target = 0; target < results.verdicts.size(); ++target) {
      const Verdict& verdict = results.verdicts[target];
      if (results.is_whole_model()) continue;  // the answer or a caveat has its note
      const bool invalid = verdict.status == Status::kInvalid;
      // It is said once, though a model may be invalid under only some of the profiles.
      const bool shown =
          invalid ? &verdict ==
                        &*std::ranges::find(results.verdicts, Status::kInvalid, &Verdict::status)
                  : report.suite.empty() && !verdict.note.empty() && verdict.note != kNotRun;
      if (!shown || (!invalid && ++listed > kMaxNotes)) continue;
      const std::string on = invalid ? "" : " on " + Printable(report.targets[target].info.name);
      text += fmt::format("{}{}: {}\n          {}\n", StatusName(verdict.status), on,
                          Printable(results.name), Indented(verdict.note));
      if (verdict.failure)
        text += fmt::format("          {}\n", Indented(verdict.failure->message));
    }
  }
  return text;
}

std::string BaselineLines(const Report& report, const std::string& program) {
  if (!report.baseline) return "";
  std::string text = BaselineLine(*report.baseline) + '\n';
  std::map<std::pair<size_t, std::string>, std::vector<const Regression*>> alike;
  for (const Regression& regression : report.baseline->worse) {
    alike[{regression.target, ChangeText(regression)}].push_back(&regression);
  }
  for (const auto& [key, regressions] : alike) {
    const auto& [target, change] = key;
    const Regression& first = *regressions[0];
    text += fmt::format("WORSE {}: {} ({})\n  first:  {}\n",
                        Printable(report.targets[target].info.name), change, regressions.size(),
                        Printable(first.case_name));
    // A failure has its replay in its group.
    if (first.now && !IsFailure(*first.now)) {
      text +=
          fmt::format("  replay: {}\n", ReplayCommand(report, program, target, first.case_name));
    }
  }
  return text;
}

std::string TargetLines(const TargetRecord& target, const TargetSummary& summary) {
  std::string text = TargetHeadline(target, summary) + '\n';
  for (const auto& [label, note] : TargetNotes(target, summary)) {
    text += fmt::format("  {}: {}\n", label, note);
  }
  return text;
}

std::string TerminalReport(const Report& report, const std::string& program, bool by_mode) {
  const std::vector<TargetSummary> summaries = Summaries(report);
  std::string text;
  const auto paragraph = [&](const std::string& lines) {
    if (!lines.empty()) text += lines + '\n';
  };
  if (!report.suite.empty() || report.campaign) paragraph(RunLine(report) + '\n');
  if (const auto rows = TableRows(report, summaries, by_mode); rows.size() > 1)
    paragraph(Aligned(rows));
  paragraph(CaseNotes(report));
  for (const FailureGroup& group : report.groups) paragraph(GroupLines(report, group, program));
  paragraph(BaselineLines(report, program));
  for (size_t target = 0; target < report.targets.size(); ++target) {
    if (summaries[target].all.total() > 0)
      text += TargetLines(report.targets[target], summaries[target]);
  }
  const Conclusion conclusion = Conclude(report);
  for (const std::string& caveat : conclusion.caveats) text += caveat + '\n';
  std::string answer;
  for (const std::string& line : conclusion.answer) answer += line + '\n';
  // Whoever gives an input has asked for the answer, and others for the verdict.
  const std::string outcome = OutcomeLine(report, conclusion) + '\n';
  return text + (ReachedIn(report) ? outcome + answer : answer + outcome);
}

}  // namespace lockstep
