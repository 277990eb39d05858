// Calls into a port, and notices if it breaks the calling convention, as hand-written assembly can.
#pragma once

#include <string>

#include "models/port/lockstep_port.h"

namespace lockstep {

struct CheckedReturn {
  lockstep_status status;
  std::string clobbered;  // such as "r15, the flush-to-zero mode". It has been restored.
};

// With `other_mode`, the call starts with subnormals flushed and rounding toward zero. On a
// processor that this file does not know, it is a plain call.
CheckedReturn CheckedCall(void (*function)(), const void* const (&arguments)[4], bool other_mode);

}  // namespace lockstep
