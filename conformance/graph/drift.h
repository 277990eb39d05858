// Why a target on which no operator is wrong still gives other results than the reference.
#pragma once

#include "conformance/graph/trial.h"

namespace lockstep {

// Adds its sentences and its curves. `reference` has the values of the same tapped graph.
void DescribeDrift(const Trial& trial, const Layers& layers, const StreamValues& reference,
                   const Profile& profile, GraphAccount& account);

}  // namespace lockstep
