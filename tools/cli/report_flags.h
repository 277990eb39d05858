// The flags that say what becomes of a report.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conformance/report/baseline.h"
#include "conformance/report/report.h"
#include "fuzz/campaign/campaign.h"
#include "tools/cli/command.h"
#include "tools/cli/delivery.h"

namespace lockstep {

struct ReportFlags {
  std::string json, junit, markdown, html;
  std::string baseline;
  std::function<std::string(std::string)> for_terminal = std::identity();

  // --json, --junit, --markdown, --html and --baseline, after `own`.
  std::vector<Flag> With(std::vector<Flag> own);

  // Throws InputError if another report than the JSON would take the baseline's place.
  void RequireBaselineSpared() const;
  // Writes the files, prints the text, by default the report's own, and returns the exit code. A
  // green report becomes unproven if any of that fails.
  int Publish(Report& report, const Environment& environment) const;
  int Publish(Report& report, const Environment& environment, int exit_code,
              const std::function<std::string()>& text) const;

 private:
  bool IsBaseline(const std::string& path) const;
};

// As Publish, for a campaign.
int DeliverCampaign(fuzz::Campaign& campaign, const std::string& json,
                    const std::function<std::string()>& text);

}  // namespace lockstep
