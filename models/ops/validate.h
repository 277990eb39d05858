// Whether a model means anything.
#pragma once

#include <string>
#include <vector>

#include "models/ops/operator.h"

namespace lockstep {

// One sentence per problem; empty for a valid model. It covers what LiteRT refuses, what LiteRT
// runs although the result is garbage, and the sizes in size_limits.h. The output's stored shape
// does not count, since runtimes recompute it.
// `warnings` gets what is valid, but unlikely to compute what its author meant.
std::vector<std::string> Validate(const Model& model, std::vector<std::string>* warnings = nullptr);

}  // namespace lockstep
