#include "tools/cli/report_flags.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <set>

#include "conformance/report/formats.h"
#include "conformance/report/report_json.h"
#include "conformance/report/terminal.h"
#include "models/base/error.h"
#include "models/base/files.h"
#include "models/base/text.h"

namespace lockstep {

namespace fs = std::filesystem;

std::vector<Flag> ReportFlags::With(std::vector<Flag> own) {
  own.insert(own.end(),
             {{"--json", &json, "FILE", "Write every result as JSON"},
              {"--junit", &junit, "FILE", "Write every result as JUnit XML"},
              {"--markdown", &markdown, "FILE", "Write a summary as Markdown"},
              {"--html", &html, "FILE", "Write a report that opens in a browser"},
              {"--baseline", &baseline, "REPORT", "Fail only on what is worse than in this JSON"}});
  return own;
}

void ReportFlags::Prepare() const {
  std::set<fs::path> places;
  for (const std::string& path : {json, junit, markdown, html}) {
    if (path.empty() || fs::is_other(path)) continue;
    if (fs::is_directory(path)) throw InputError(path + ": is a folder");
    // As in `check --html model.tflite`, by someone who takes --html for a switch.
    if (LooksLikeModel(path)) {
      throw InputError(path + ": a report would overwrite a model; name a file for the report");
    }
    const fs::path place = fs::weakly_canonical(fs::absolute(path));
    if (!fs::is_directory(place.parent_path()))
      throw InputError(path + ": its folder does not exist");
    if (access(place.parent_path().c_str(), W_OK) != 0) {
      throw InputError(fmt::format("cannot write {}: {}", path, strerror(errno)));
    }
    if (!places.insert(place).second) throw InputError(path + ": is named for two reports");
    if (std::error_code missing; path != json && fs::equivalent(path, baseline, missing))
      throw InputError(path + ": is the baseline, which only --json may replace");
  }
}

int ReportFlags::Publish(const Report& report, const Environment& environment) const {
  if (!report.unfinished.empty()) Say("lockstep: " + report.unfinished);
  return Publish(report, environment, ExitCode(report),
                 TerminalReport(report, environment.program));
}

int ReportFlags::Publish(const Report& report, const Environment& environment, int exit_code,
                         const std::string& text) const {
  const std::string& program = environment.program;
  std::vector<ReportFile> files = {{json, [&] { return ReportJson(report); }},
                                   {junit, [&] { return JunitReport(report, program); }},
                                   {markdown, [&] { return MarkdownReport(report, program); }},
                                   {html, [&] { return HtmlReport(report, program); }}};
  // Otherwise failures would count as known the next time, and passes would be forgotten.
  const bool may_replace = exit_code == kExitOk && !(report.baseline && report.baseline->narrower);
  if (std::error_code missing; !may_replace && fs::equivalent(json, baseline, missing)) {
    Say(fmt::format(
        "lockstep: {} is the baseline, and only a run that passes all its cases replaces it",
        json));
    files.erase(files.begin());
  }
  return Deliver(exit_code, files, text);
}

}  // namespace lockstep
