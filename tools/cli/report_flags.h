// The flags that say what becomes of a report.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conformance/report/baseline.h"
#include "conformance/report/report.h"
#include "conformance/report/report_json.h"
#include "fuzz/campaign/campaign.h"
#include "tools/cli/command.h"
#include "tools/cli/delivery.h"

namespace lockstep {

struct ReportFlags {
  std::string json, junit, markdown, html;
  std::string baseline;
  bool by_mode = false;
  std::function<std::string(std::string)> for_terminal = std::identity();

  // --json, --junit, --markdown and --html, after `own`.
  std::vector<Flag> WithFiles(std::vector<Flag> own);
  // Also --baseline and --modes.
  std::vector<Flag> With(std::vector<Flag> own);

  // Throws InputError if another report than the JSON would take the baseline's place.
  void RequireBaselineSpared() const;
  // Writes the files, prints the text, by default the report's own, and returns the exit code. A
  // green report becomes unproven if any of that fails.
  int Publish(Report& report, const Environment& environment) const;
  int Publish(Report& report, const Environment& environment, int exit_code,
              const std::function<std::string()>& text) const;
  // `folders` are as for CampaignReport.
  int Publish(fuzz::Campaign& campaign, const std::map<std::string, std::string>& folders,
              const Environment& environment);

 private:
  bool IsBaseline(const std::string& path) const;

  std::function<std::string(const Report&)> make_json_ = ReportJson;
};

}  // namespace lockstep
