#include "tools/cli/report_flags.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "conformance/report/formats.h"
#include "conformance/report/report_json.h"
#include "conformance/report/terminal.h"
#include "fuzz/campaign/campaign_json.h"
#include "fuzz/campaign/campaign_report.h"

namespace lockstep {

std::vector<Flag> ReportFlags::WithFiles(std::vector<Flag> own) {
  own.insert(own.end(), {OutputFlag("--json", &json, "Write the results as JSON"),
                         OutputFlag("--junit", &junit, "Write the results as JUnit XML"),
                         OutputFlag("--markdown", &markdown, "Write a summary as Markdown"),
                         OutputFlag("--html", &html, "Write a report that opens in a browser")});
  return own;
}

std::vector<Flag> ReportFlags::With(std::vector<Flag> own) {
  own.insert(own.end(),
             {{"--baseline", &baseline, "REPORT", "Fail only on what is worse than in this JSON"},
              {"--modes", &by_mode, "", "Give each mode a row, with its margin and precision"}});
  return WithFiles(own);
}

void ReportFlags::RequireBaselineSpared() const {
  for (const std::string& path : {junit, markdown, html}) {
    if (IsBaseline(path))
      throw InputError(path + ": is the baseline, which only --json may replace");
  }
}

bool ReportFlags::IsBaseline(const std::string& path) const {
  std::error_code missing;
  return std::filesystem::equivalent(path, baseline, missing);
}

int ReportFlags::Publish(Report& report, const Environment& environment) const {
  if (!report.unfinished.empty()) Say("lockstep: " + report.unfinished);
  return Publish(report, environment, ExitCode(report),
                 [&] { return TerminalReport(report, environment.program, by_mode); });
}

int ReportFlags::Publish(Report& report, const Environment& environment, int exit_code,
                         const std::function<std::string()>& text) const {
  const std::string& program = environment.program;
  std::vector<OutputFile> files = {
      {.path = json, .make = [&] { return make_json_(report); }, .only_if_green = IsBaseline(json)},
      {junit, [&] { return JunitReport(report, program); }},
      {markdown, [&] { return MarkdownReport(report, program); }},
      {html, [&] { return HtmlReport(report, program); }}};
  // Otherwise failures would count as known the next time, and passes would be forgotten.
  if (IsBaseline(json) && (exit_code != kExitOk || report.baseline->narrower)) {
    Say(fmt::format(
        "lockstep: {} is the baseline, and only a run that passes all its cases replaces it",
        json));
    files.erase(files.begin());
  }
  return Deliver(exit_code, files, for_terminal(text()), [&](const std::string& cause) {
    report.unproven = cause;
    return for_terminal(text());
  });
}

int ReportFlags::Publish(fuzz::Campaign& campaign,
                         const std::map<std::string, std::string>& folders,
                         const Environment& environment) {
  make_json_ = [&](const Report& report) {
    if (fuzz::ExitCode(campaign) == kExitOk) campaign.trouble = report.unproven;
    return fuzz::CampaignJson(campaign);
  };
  Report report = fuzz::CampaignReport(campaign, folders);
  return Publish(report, environment);
}

}  // namespace lockstep
