// The optimized kernels, one port per instruction set. See docs/kernels.md.
#pragma once

#include "models/port/lockstep_port.h"

namespace lockstep::optimized {

// Each is defined by the library named beside it, and is null if this processor cannot run it.
const lockstep_port* Avx2Port();     // //optimized:avx2
const lockstep_port* NeonPort();     // //optimized:neon
const lockstep_port* NeonDotPort();  // //optimized:neon_dot
const lockstep_port* Armv7Port();    // //optimized:armv7

}  // namespace lockstep::optimized
