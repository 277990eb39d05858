// The flags that say what becomes of a report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conformance/report/baseline.h"
#include "conformance/report/report.h"
#include "tools/cli/command.h"
#include "tools/cli/delivery.h"

namespace lockstep {

struct ReportFlags {
  std::string json, junit, markdown, html;
  std::string baseline;

  // --json, --junit, --markdown, --html and --baseline, after `own`.
  std::vector<Flag> With(std::vector<Flag> own);

  // Throws InputError now for what would go wrong after a long run.
  void Prepare() const;
  // Writes the files, prints the text, by default the report's own, and returns the exit code.
  int Publish(const Report& report, const Environment& environment) const;
  int Publish(const Report& report, const Environment& environment, int exit_code,
              const std::string& text) const;
};

}  // namespace lockstep
