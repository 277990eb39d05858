// Runs a list of cases on the targets of a pool.
#pragma once

#include <functional>
#include <vector>

#include "conformance/graph/runs.h"
#include "conformance/report/baseline.h"
#include "conformance/report/report.h"
#include "conformance/run/target_pool.h"
#include "models/ops/case_source.h"

namespace lockstep {

struct CheckOptions {
  Selection filter;
  Shard shard;
  bool fail_fast = false;
  const Baseline* baseline = nullptr;   // with one, only a regression counts as a failure
  GraphRunner reference;                // for whole models
  std::optional<uint64_t> follow_seed;  // with one, it then follows the targets' code paths
  // Called by one thread at a time. The total is 0 while it follows them.
  std::function<void(int64_t done, int64_t total, int64_t failures)> progress;
};

// Fills in all of the report but its suite, seed, models and groups. What cuts the run short, such
// as an interruption or a target that talks nonsense, leaves a report that says so. Followed
// cases are added to the sources.
Report RunCheck(std::vector<CaseSource>& sources, TargetPool& pool, const CheckOptions& options);

// A stray write can spoil later cases in the same worker. So the group's example becomes the first
// of its cases that fails the same way in a fresh one.
void ConfirmExample(const std::vector<CaseSource>& sources, TargetPool& pool, int job,
                    const Report& report, FailureGroup& group);

}  // namespace lockstep
