// One operator of a model as a case, with a call for each time that it ran.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "models/graph/layers.h"
#include "models/ops/case.h"

namespace lockstep {

struct Execution {
  int frame, node;

  auto operator<=>(const Execution&) const = default;
};

// Of one operator, in the order of time.
using Executions = std::vector<Execution>;

// Whether the frame has all that the node reads, but for a state of its own.
bool HasOperands(const FlatGraph& flat, const Node& node, const FrameValues& frame);

// It has no name. Throws InputError if the operator cannot take these values.
Case CaseOf(const FlatGraph& flat, std::span<const Execution> executions,
            const StreamValues& frames);

// For each of our operators that has all of its operands each time that it runs. In the order in
// which they first run.
std::vector<Executions> ExecutionsIn(const FlatGraph& flat, const StreamValues& frames);

// As far as they are known.
Whereabouts WhereaboutsOf(const FlatGraph& flat, const Layers& layers, int node);

}  // namespace lockstep
