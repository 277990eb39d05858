#pragma once

#include "models/lockstep_port.h"

namespace lockstep::eigen {

lockstep_status Query(const lockstep_op* op, lockstep_sizes* sizes);
lockstep_status Prepare(const lockstep_op* op, void* persistent);
lockstep_status Invoke(const lockstep_op* op, void* persistent, void* scratch, const char** path);

}  // namespace lockstep::eigen
