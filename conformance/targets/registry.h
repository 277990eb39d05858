// From the names that --target takes to running targets.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "conformance/protocol/target.h"

namespace lockstep {

struct TargetOptions {
  std::string share;            // the folder of workers, adapters, profiles and waivers
  double timeout_seconds = 60;  // for one case
  std::function<bool()> stop;   // once it holds, a wait for a worker throws Stopped
  bool reentrant = false;       // as if every port declared it
};

// Starts the target's worker. Throws InputError, with the cause, if it will not start.
std::unique_ptr<Target> OpenTarget(const std::string& name, const TargetOptions& options);

// The targets of optimized/, which `check` runs by default.
std::vector<std::string> DefaultTargets();

struct ListedTarget {
  std::string name;
  std::string summary;
  std::string runs;  // here: "natively", "under qemu-arm", "installs on first use", ...
};

// Everything that --target takes. Starts and installs nothing.
std::vector<ListedTarget> ListTargets(const TargetOptions& options);

}  // namespace lockstep
