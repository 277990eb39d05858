#pragma once

#include <optional>

#include "base/float_format.h"
#include "models/ops/case.h"

namespace lockstep {

// The valid case with its float32 inputs and matrices rounded, as a kernel in that format loads
// them. Nothing if that is the case as it is. Vectors of weights and states stay, since a kernel
// may keep those in float32.
std::optional<Case> AsLoadedIn(FloatFormat format, const Case& test);

}  // namespace lockstep
