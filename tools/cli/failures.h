#pragma once

#include "conformance/report/report.h"
#include "conformance/run/target_pool.h"
#include "tools/cli/command.h"
#include "tools/cli/progress.h"

namespace lockstep {

// Groups, shrinks and explains the report's failures as GroupByCause does, as far as the targets
// allow. It leaves the line clear.
void ExplainFailures(const std::vector<CaseSource>& sources, TargetPool& pool,
                     const Environment& environment, const std::string& out, ProgressLine& line,
                     Report& report);

}  // namespace lockstep
