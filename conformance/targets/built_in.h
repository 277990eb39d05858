// The targets whose workers ship with Lockstep. built_in/BUILD makes the workers.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/targets/emulators.h"
#include "optimized/ports.h"

namespace lockstep {

// In a clone, the script that builds a worker and installs its emulator on first use. Or else null.
inline const char* Builder() { return std::getenv("LOCKSTEP_BUILDER"); }

struct BuiltInTarget {
  std::string_view name;  // also that of its worker in share/workers
  std::string summary;
  const optimized::InstructionSet* needs = nullptr;  // null for a worker that runs on any host

  bool IsEmulated() const { return needs && !needs->runs_here(); }
  // As Emulator::Lack, unless a clone can install it.
  std::string Lack() const {
    return IsEmulated() && !Builder() ? EmulatorNamed(needs->emulator).Lack() : "";
  }
};

inline std::vector<BuiltInTarget> BuiltInTargets() {
  std::vector<BuiltInTarget> targets;
  for (const optimized::InstructionSet& set : optimized::kInstructionSets) {
    targets.push_back({set.name, std::string("optimized kernels for ") + set.summary, &set});
  }
  targets.push_back({"reference", "the naive kernels"});
  targets.push_back(
      {"eigen", "float kernels written with Eigen", &optimized::host::kInstructionSet});
  return targets;
}

}  // namespace lockstep
