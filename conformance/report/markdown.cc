// Other people's text appears only as code, where no link, mention or tag has any effect.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/words.h"
#include "conformance/report/formats.h"
#include "conformance/report/terminal.h"

namespace lockstep {
namespace {

constexpr size_t kMaxBytes = 60'000;  // GitHub refuses a comment above 65,536 characters

// More backticks than any run of them in the text.
std::string Fence(std::string_view text, size_t least) {
  size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

std::string Code(std::string_view text) {
  const std::string fence = Fence(text, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", text);
}

std::string Block(const std::string& lines) {
  return lines.empty() ? "" : fmt::format("{0}text\n{1}{0}\n\n", Fence(lines, 3), lines);
}

std::string Table(std::vector<std::vector<std::string>> rows, size_t targets) {
  if (rows.size() == 1) return "";
  const size_t columns = rows[0].size();
  for (size_t column = 1; column <= targets; ++column) {
    // A bar ends a cell even inside code.
    rows[0][column] = Replaced(Code(rows[0][column]), "|", "\\|");
    for (auto& row : std::span(rows).subspan(1)) {
      if (row[column].ends_with("FAIL")) row[column] = "**" + row[column] + "**";
    }
  }
  rows.insert(rows.begin() + 1, std::vector<std::string>(columns, "--:"))->front() = "---";
  std::string text;
  for (auto& row : rows) {
    row.resize(columns);
    text += "| " + Join(row, " | ") + " |\n";
  }
  return text + '\n';
}

}  // namespace

std::string MarkdownReport(const Report& report, const std::string& program) {
  const std::vector<TargetSummary> summaries = Summaries(report);
  const Conclusion conclusion = Conclude(report);
  constexpr const char* kOutcomes[] = {"passed", "failed", "proved nothing"};
  std::string text = fmt::format("## Lockstep {}\n\n", kOutcomes[conclusion.exit_code]);
  if (!LoosenedClause(report).empty()) text += "**Judged by a loosened profile.**\n\n";
  int left_out = 0;
  const auto add = [&](const std::string& part) {
    if (text.size() + part.size() <= kMaxBytes) {
      text += part;
    } else {
      ++left_out;
    }
  };
  add(Block(OutcomeLine(report, conclusion) + '\n'));
  if (!conclusion.answer.empty()) add(Block(Join(conclusion.answer, "\n") + '\n'));
  if (!conclusion.caveats.empty()) add(Block(Join(conclusion.caveats, "\n") + '\n'));
  std::string head = RunLine(report) + '\n';
  for (size_t target = 0; target < report.targets.size(); ++target) {
    if (summaries[target].all.total() > 0)
      head += TargetLines(report.targets[target], summaries[target]);
  }
  add(Block(head));
  add(Block(BaselineLines(report, program)));
  add(Table(TableRows(report, summaries, /*by_mode=*/true), report.targets.size()));
  add(Block(CaseNotes(report)));
  if (!report.groups.empty()) text += "### Failures by cause\n\n";
  for (const FailureGroup& group : report.groups) add(Block(GroupLines(report, group, program)));
  if (left_out > 0) text += fmt::format("{} more did not fit; see the full report.\n", left_out);
  return text;
}

}  // namespace lockstep
