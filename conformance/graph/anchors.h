// A layer's output is only moved once its step has computed it. So the untouched run shows each
// step's h, and the bounds can start anew from there, as they do in a fused layer.
#pragma once

#include "conformance/graph/runs.h"

namespace lockstep {

// With the float results of our operators that the run's values hold in full. `tapped` gives the
// shapes that the file leaves open, and may be empty.
Run WithAnchors(const FlatGraph& flat, Run run, const StreamValues& tapped);

}  // namespace lockstep
