#pragma once

#include "models/ops/case.h"

namespace lockstep {

// All that decides a case's result, in a layout that depends on no library. For digests.
Bytes CaseBytes(const Case& test);

}  // namespace lockstep
