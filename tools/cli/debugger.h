#pragma once

#include "conformance/targets/protocol/target.h"

namespace lockstep {

// Gives the user gdb's prompt, at which `run` runs the case. Returns when they quit.
void OpenDebugger(const Rehearsal& rehearsal);

}  // namespace lockstep
