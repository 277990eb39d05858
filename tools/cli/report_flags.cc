#include "tools/cli/report_flags.h"

#include <fmt/core.h>

#include <filesystem>

#include "conformance/report/report_json.h"
#include "conformance/report/terminal.h"
#include "models/error.h"
#include "models/files.h"

namespace lockstep {
namespace {

void RequireFolderFor(const std::string& path) {
  if (path.empty()) return;
  if (std::filesystem::is_directory(path)) throw InputError(path + ": is a folder");
  if (!std::filesystem::is_directory(std::filesystem::absolute(path).parent_path())) {
    throw InputError(path + ": its folder does not exist");
  }
}

}  // namespace

std::vector<Flag> ReportFlags::With(std::vector<Flag> own) {
  own.push_back({"--json", &json, "FILE", "Write every result as JSON"});
  return own;
}

void ReportFlags::Prepare() { RequireFolderFor(json); }

int ReportFlags::Publish(const Report& report, const Environment& environment) const {
  fmt::print("{}", TerminalReport(report, environment.program));
  if (!json.empty()) WriteFile(json, ReportJson(report));
  return ExitCode(report);
}

}  // namespace lockstep
