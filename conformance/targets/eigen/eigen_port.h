#pragma once

#include "models/lockstep_port.h"

namespace lockstep {

// Float kernels written with Eigen: a third opinion, and a speed baseline. They are built for the
// same instructions as `avx2`, or on ARM as `neon`, so this is null where that cannot run.
const lockstep_port* EigenPort();

}  // namespace lockstep
