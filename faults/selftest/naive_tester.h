// The usual way to test such kernels, for comparison: random cases and a fixed tolerance.
#pragma once

#include <optional>
#include <vector>

#include "conformance/judge/judge.h"
#include "models/ops/case_source.h"
#include "models/recipe/recipe.h"

namespace lockstep::faults {

// The fuzzer's shapes and ordinary options, with uniform values, typical scales and one call each.
std::vector<CaseSource> UniformCases(size_t count, uint64_t seed);

// Compares the outputs as LiteRT's tests do: within 1e-5 for float, 0.0157651 for hybrid and one
// step for quantized ADD, and otherwise exactly.
std::optional<Failure> JudgeByFixedTolerance(const Case& test, const Expectation& expected,
                                             const Outcome& outcome);

}  // namespace lockstep::faults
