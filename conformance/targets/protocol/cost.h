#pragma once

#include <cstdint>
#include <utility>

namespace lockstep {

// What a case took on a device.
struct Cost {
  uint32_t stack = 0;  // the most bytes in any call; 0 if it was not measured
  uint32_t scratch = 0, persistent = 0;
  // Of all the invocations of one pass. An emulator has no cycles, and a chip counts no
  // instructions.
  uint32_t cycles = 0, instructions = 0;
  uint32_t link = 0;  // bytes in both directions, without repetitions
};

inline constexpr std::pair<const char*, uint32_t Cost::*> kCostKeys[] = {
    {"stack", &Cost::stack},
    {"scratch", &Cost::scratch},
    {"persistent", &Cost::persistent},
    {"cycles", &Cost::cycles},
    {"instructions", &Cost::instructions},
    {"link", &Cost::link}};

}  // namespace lockstep
