// The values of the nodes that round nothing: those that move values, or steer a loop.
#pragma once

#include <span>
#include <vector>

#include "models/graph/movement.h"

namespace lockstep {

// Whether Compute knows what it does.
bool IsExact(const Node& node, const Subgraph& subgraph);

// The outputs of a movement, a comparison or a sum of counters. Empty unless all that they depend
// on is known.
std::vector<SharedArray> Compute(const Node& node, const Subgraph& subgraph,
                                 std::span<const NodeInput> operands);

// As Array::Get, and for bool too.
double ElementOf(const Array& array, int64_t index);

}  // namespace lockstep
