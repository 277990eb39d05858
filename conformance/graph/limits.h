// How many of each layer's values are saturated or clipped. A quantization with too small a range
// spoils results as a wrong kernel would.
#pragma once

#include <vector>

#include "models/formats/coverage.h"
#include "models/graph/layers.h"
#include "reference/reference.h"

namespace lockstep {

// Values that have no limits are left out. The arithmetic is for a fused LSTM's inner steps.
std::vector<AtLimits> ValuesAtLimits(const FlatGraph& flat, const Layers& layers,
                                     const StreamValues& frames,
                                     const reference::Arithmetic& arithmetic);

}  // namespace lockstep
