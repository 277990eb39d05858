// Whether a model means anything, and in which mode.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/ops/model.h"

namespace lockstep {

// The mode that the tensors' types and the options select, if any. Safe on an invalid model.
std::optional<Mode> ModeOf(const Model& model);

// One sentence per problem; empty for a valid model. It covers what LiteRT refuses, what LiteRT
// runs although the result is garbage, and the sizes in size_limits.h. The output's stored shape
// does not count, since runtimes recompute it.
std::vector<std::string> Validate(const Model& model);

}  // namespace lockstep
