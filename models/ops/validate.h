// Whether a model means anything.
#pragma once

#include <string>
#include <vector>

#include "models/ops/operator.h"

namespace lockstep {

// One sentence per problem; empty for a valid model. It covers what LiteRT refuses, what LiteRT
// runs although the result is garbage, and the sizes in size_limits.h. The output's stored shape
// does not count, since runtimes recompute it.
std::vector<std::string> Validate(const Model& model);

}  // namespace lockstep
