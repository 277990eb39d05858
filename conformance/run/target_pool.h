// The targets of a run, with a worker for each job that needs one.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "conformance/judge/solved_case.h"
#include "conformance/run/crash_streak.h"
#include "conformance/targets/registry.h"

namespace lockstep {

class TargetPool {
 public:
  // Starts each target once, so that one that will not start throws before anything runs.
  TargetPool(const std::vector<std::string>& names, const Terms& terms, TargetOptions options,
             int jobs);

  TargetPool(const TargetPool&) = delete;

  const std::vector<TargetRecord>& records() const { return records_; }
  int jobs() const { return static_cast<int>(targets_.size()); }
  // Only the job's own thread may call this.
  Target& Get(int job, size_t index);

  CrashStreak& crash_streak(size_t index) { return crash_streaks_[index]; }

  // Once it holds, a wait for a worker throws Stopped.
  std::function<bool()> stop = [] { return false; };

 private:
  std::deque<CrashStreak> crash_streaks_;
  TargetOptions options_;
  std::vector<std::string> names_;
  std::vector<TargetRecord> records_;
  std::vector<std::vector<std::unique_ptr<Target>>> targets_;  // by job and target
};

}  // namespace lockstep
