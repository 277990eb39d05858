// Calls into a port, and notices if it breaks the calling convention, as hand-written assembly can.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "conformance/targets/worker/stack.h"
#include "models/lockstep_port.h"

namespace lockstep {

// The other one flushes subnormals, and rounds toward zero.
enum class FloatMode : uint8_t { kUsual, kOther };

struct CheckedReturn {
  lockstep_status status;
  std::string clobbered;  // such as "r15, the flush-to-zero mode". It has been restored.
};

// On a processor that this file does not know, it checks nothing.
CheckedReturn CheckedCall(void (*function)(), const void* const (&arguments)[4], FloatMode mode,
                          const Stack& stack);

// Runs `load` in a floating-point mode that is unusual, but spoils no table that it computes.
// Returns the parts of the mode that it changed, or that a linked library has changed before.
std::string CheckedLoad(const std::function<void()>& load);

}  // namespace lockstep
