// Static shape and type inference.
#pragma once

#include <optional>

#include "models/ops/model.h"

namespace lockstep {

// NumPy's rule, with unknown dimensions. Empty if the shapes cannot be broadcast.
std::optional<Shape> BroadcastShapes(const Shape& a, const Shape& b);

struct Inferred {
  Type type;
  Shape shape;

  bool operator==(const Inferred&) const = default;
};

// The output as an importer sees it, from the inputs' signatures. Empty if they do not fit.
std::optional<Inferred> InferStatic(const Model& model);
// The output for the inputs' present shapes.
std::optional<Inferred> InferConcrete(const Model& model);

}  // namespace lockstep
