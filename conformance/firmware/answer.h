// What a runner's answers mean. Both are safe on any bytes, and throw InputError for nonsense.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "conformance/firmware/program.h"
#include "conformance/targets/protocol/target.h"

namespace lockstep {

// The quarter that is left is for the port's own memory.
constexpr int64_t MaxFootprint(int64_t arena) { return arena / 4 * 3; }

struct DeviceInfo {
  TargetInfo info;  // its scope ends where its arena does
  int64_t arena = 0;
  bool has_guards = false;
};
DeviceInfo ReadGreeting(std::span<const uint8_t> answer);

// Returns such as "add_int8, port.c:33" for an address in the firmware, or nothing.
using Locator = std::function<std::string(uint32_t pc)>;

// The cost's `link` is left to the caller.
Outcome ReadOutcome(const Case& test, const Program& program, std::span<const uint8_t> answer,
                    bool counts_instructions, const Locator& locate);

}  // namespace lockstep
