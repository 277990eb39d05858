// Static shape and type inference.
#pragma once

#include <optional>

#include "models/ops/operator.h"

namespace lockstep {

// NumPy's rule, with unknown dimensions. Empty if the shapes cannot be broadcast.
std::optional<Shape> BroadcastShapes(const Shape& a, const Shape& b);

inline bool MayBeEqual(int32_t a, int32_t b) { return a == b || a == kUnknown || b == kUnknown; }

// The outputs as an importer sees them, from the inputs' signatures. Empty if those do not fit.
std::vector<Inferred> InferStatic(const Model& model);
// The outputs for the inputs' present shapes.
std::vector<Inferred> InferConcrete(const Model& model);

// Gives the output tensors what is inferred for them, as a runtime does. False if that is nothing.
bool SizeOutputs(Model& model);

// The stored size of an unknown dimension is only a placeholder, which this replaces.
void Settle(Tensor& tensor, int axis_from_end, int64_t size);

}  // namespace lockstep
