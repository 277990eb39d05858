// The targets of a run, with a worker for each job that needs one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "conformance/run/subject.h"
#include "conformance/targets/registry.h"

namespace lockstep {

class TargetPool {
 public:
  // Starts each target once, so that one that will not start throws before anything runs.
  TargetPool(const std::vector<std::string>& names, const Terms& terms, TargetOptions options,
             int jobs);

  const std::vector<Subject>& subjects() const { return subjects_; }
  int jobs() const { return static_cast<int>(targets_.size()); }
  // Only the job's own thread may call this.
  Target& Get(int job, size_t subject);

 private:
  TargetOptions options_;
  std::vector<std::string> names_;
  std::vector<Subject> subjects_;
  std::vector<std::vector<std::unique_ptr<Target>>> targets_;  // by job and subject
};

}  // namespace lockstep
