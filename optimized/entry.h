// The functions behind a port. Every kernel is compiled once per instruction set, into the
// namespace that the build names in LOCKSTEP_ISA.
#pragma once

#include "models/lockstep_port.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

lockstep_status Query(const lockstep_op* op, lockstep_sizes* sizes);
lockstep_status Prepare(const lockstep_op* op, void* persistent);
lockstep_status Invoke(const lockstep_op* op, void* persistent, void* scratch, const char** path);

}  // namespace lockstep::optimized::LOCKSTEP_ISA
