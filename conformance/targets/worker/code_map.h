// The code that this process has loaded, laid end to end, so that a place in it has one number.
#pragma once

#include <vector>

#include "conformance/targets/protocol/code_trace.h"

namespace lockstep {

CodePlace PlaceOf(const void* address);

// As Target::Functions. A stripped library has only those that it exports.
std::vector<Function> InstrumentedFunctions(const std::vector<CodePlace>& blocks);

}  // namespace lockstep
