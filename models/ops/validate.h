// Whether a model means anything.
#pragma once

#include <string>
#include <vector>

#include "models/ops/case.h"
#include "models/ops/operator.h"

namespace lockstep {

// One sentence per problem; empty for a model that some runtime defines. It covers what LiteRT
// refuses, what LiteRT runs although the result is garbage, and the sizes in size_limits.h. The
// output's stored shape does not count, since runtimes recompute it.
// `warnings` gets what is valid, but unlikely to compute what its author meant.
std::vector<std::string> Validate(const Model& model, std::vector<std::string>* warnings = nullptr);

// The same without the LSTMs that only tflite-micro's arithmetic defines.
std::vector<std::string> ValidateStrictly(const Model& model);

// For a valid model, why it has no result under a profile without micro_lstm. Usually nothing.
std::vector<std::string> ProblemsWithoutMicroLstm(const Model& model);

// Those of its model. A case that is invalid on purpose is so for every runtime.
std::vector<std::string> ProblemsOf(const Case& test);
inline bool IsValid(const Case& test) { return ProblemsOf(test).empty(); }

}  // namespace lockstep
