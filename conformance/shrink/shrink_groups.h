// Shrinking for `check`.
#pragma once

#include <string>
#include <vector>

#include "conformance/report/report.h"
#include "conformance/run/target_pool.h"
#include "models/ops/case_source.h"

namespace lockstep {

// Gives each group whose example has been confirmed a smaller case, where there is one. With `out`,
// each also becomes a folder there: the only name for a case that needs a model's own values.
void ShrinkGroups(const std::vector<CaseSource>& sources, TargetPool& pool, const std::string& out,
                  Report& report);

}  // namespace lockstep
