// For `check`: one group of failures for each cause, with a small case.
#pragma once

#include <string>
#include <vector>

#include "conformance/run/shrink/suspects.h"
#include "conformance/run/target_pool.h"
#include "models/ops/case_source.h"

namespace lockstep {

// Groups the failures, and confirms and shrinks each group's example. Groups that turn out to have
// one cause are joined, and cases that cannot have their group's are grouped anew. With `out`, each
// group also becomes a folder there: the only name for a case that needs a model's own values.
// After an InputError, every failure is still in one group.
void GroupByCause(const std::vector<CaseSource>& sources, TargetPool& pool, Suspects& suspects,
                  const std::string& out, Report& report);

}  // namespace lockstep
