// From the names that --target takes to running targets.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "conformance/targets/target.h"

namespace lockstep {

// In the identity of a target that has no scope to say that it takes no `in_place` case.
inline constexpr char kNoInPlaceKey[] = "in_place";

struct TargetOptions {
  std::string share;            // the folder of workers, adapters, profiles and waivers
  double timeout_seconds = 60;  // for one case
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
