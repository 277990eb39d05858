// Ways to make a model smaller while it still runs. Each returns nothing if it cannot be done.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/graph/graph.h"

namespace lockstep {

// A graph and its inputs. None of those is carried.
struct Draft {
  int64_t NodeCount() const;

  Graph graph;
  Stream stream;
};

// By frame, what a tensor of the draft holds in its last pass. Empty if it has no such value.
using ValueSource = std::function<std::vector<SharedArray>(int subgraph, int tensor)>;

// What they computed is fed instead, or is a constant within a loop. What only they read becomes an
// output.
std::optional<Draft> WithoutNodes(Draft draft, std::span<const NodePlace> places,
                                  const ValueSource& values);
// Its readers get one of its operands in place of its result.
std::optional<Draft> WithShortcut(Draft draft, NodePlace place, size_t operand,
                                  const ValueSource& values);
std::optional<Draft> WithoutLoopVariable(Draft draft, NodePlace place, size_t variable,
                                         const ValueSource& values);
// Each variable is read only once it has been assigned, and so needs no first value.
std::optional<Draft> WithoutInitialization(Draft draft, const ValueSource& values);
std::optional<Draft> WithoutOutput(Draft draft, size_t position);

// Without what has no effect, and the tensors and subgraphs that nothing uses.
std::optional<Draft> Pruned(Draft draft);

}  // namespace lockstep
