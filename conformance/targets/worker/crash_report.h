#pragma once

#include "conformance/targets/worker/guarded_memory.h"

namespace lockstep {

// From now on a fatal signal first says on stderr which of the pool's buffers was overrun.
void ReportCrashes(const BufferPool& pool);

}  // namespace lockstep
