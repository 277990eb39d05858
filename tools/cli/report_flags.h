// The flags that say what becomes of a report, for `check` and `merge`.
#pragma once

#include <string>
#include <vector>

#include "conformance/report/report.h"
#include "tools/cli/command.h"

namespace lockstep {

struct ReportFlags {
  std::string json;

  // After `own`.
  std::vector<Flag> With(std::vector<Flag> own);

  // Throws InputError now for what would go wrong after a long run.
  void Prepare();
  // Prints the report, writes the files and returns the exit code.
  int Publish(const Report& report, const Environment& environment) const;
};

}  // namespace lockstep
