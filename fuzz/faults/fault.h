// The catalogue of bugs that can be planted in a kernel. See docs/selftest.md.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "models/ops/mode.h"

namespace lockstep::faults {

using ModeSet = uint64_t;  // a bit for each mode
static_assert(kModeCount <= 64);
constexpr ModeSet Only(lockstep_mode mode) { return ModeSet{1} << mode; }

enum class Origin : uint8_t {
  kReal,        // restated from another project's public bug
  kSubtle,      // ours, with a narrow trigger
  kConforming,  // no bug: a right kernel, which must raise no alarm
};
inline constexpr std::string_view kOriginNames[] = {"real", "subtle", "conforming"};

struct Fault {
  std::string_view name;
  ModeSet modes;  // in the others the kernel is right
  std::string_view summary;
  bool may_crash = false;  // it leaves its buffers, so it needs a worker of its own
  Origin origin = Origin::kSubtle;
  bool on_threads = false;  // it shows only when two instances run at once
  int since = 1;            // the first version of the suites that catches it

  bool conforms() const { return origin == Origin::kConforming; }
};

// The first is "none", the kernels with nothing planted.
std::span<const Fault> Catalogue();

// In any letter case. Throws InputError.
const Fault& FindFault(std::string_view name);

// The kernels of this folder with one entry of the catalogue planted.
lockstep_port PlantedPort(const Fault& fault, bool hidden_state = false);

// After a fault's name in a target: its state can be neither read nor set.
inline constexpr std::string_view kHiddenSuffix = "+hidden";
std::string TargetOf(const Fault& fault, bool hidden_state);

}  // namespace lockstep::faults
