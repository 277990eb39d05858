// Calls into a port, and notices if it breaks the calling convention, as hand-written assembly can.
#pragma once

#include <cstdint>
#include <string>

#include "models/lockstep_port.h"

namespace lockstep {

struct CheckedReturn {
  lockstep_status status;
  std::string clobbered;  // such as "r15, the flush-to-zero mode". It has been restored.
};

// The floating-point mode at the first call of this function. Call it before a port can change it.
uint64_t UsualFloatMode();

// The call starts in the usual mode or, with `other_mode`, with subnormals flushed and rounding
// toward zero. On a processor that this file does not know, it is a plain call.
CheckedReturn CheckedCall(void (*function)(), const void* const (&arguments)[4], bool other_mode);

}  // namespace lockstep
