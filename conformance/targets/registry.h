// From the names that --target takes to running targets.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "conformance/targets/launches.h"
#include "conformance/targets/protocol/target.h"

namespace lockstep {

// Starts the target's worker. Throws InputError, with the cause, if it will not start.
std::unique_ptr<Target> OpenTarget(const std::string& name, const TargetOptions& options);

// The targets of optimized/, which run when none is named.
struct DefaultTargets {
  DefaultTargets();

  std::vector<std::string> names;     // those that can run here
  std::vector<std::string> left_out;  // of the others: which they are, and how to get them
};

struct ListedTarget {
  std::string name;
  std::string summary;
  std::string runs;  // here: "natively", "under qemu-arm", "installs on first use", ...
};

// Everything that --target takes. Starts and installs nothing.
std::vector<ListedTarget> ListTargets(const TargetOptions& options);

}  // namespace lockstep
