// Where the operators that only move values take each element from. See docs/operators.md.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/graph/graph.h"

namespace lockstep {

// An absent one has no shape.
struct NodeInput {
  std::optional<Shape> shape;
  SharedArray value;  // null unless it is known exactly
};

struct Movement {
  struct Output {
    Shape shape;
    std::vector<int32_t> from;  // for each element, its place in the sources laid end to end
  };

  std::vector<int> sources;  // positions among the inputs
  std::vector<Output> outputs;
};

bool OnlyMoves(const Node& node);

// Nothing for another operator, for operands that it cannot take, and if an index is not known.
std::optional<Movement> Move(const Node& node, std::span<const NodeInput> operands);

// For each element of `to`, the one of `from` that broadcasting takes. The shapes must fit.
std::vector<int32_t> BroadcastIndices(const Shape& from, const Shape& to);

}  // namespace lockstep
