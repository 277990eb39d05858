// Cases from the operators in a user's model file: its shapes, weights and quantization, with
// generated inputs or the user's own.
//
// They are named PATH#SUBGRAPH.POSITION:INPUTS:SEED, where INPUTS is typical, wide, extremes or
// resized, or else PATH#SUBGRAPH.POSITION:input=A.npy:input=B.npy.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/formats/coverage.h"
#include "models/ops/case_source.h"

namespace lockstep {

// A few cases for each valid operator, and one with a `problem` for each invalid one. These
// functions throw InputError for a file that cannot be read.
std::vector<CaseSource> ModelCases(const std::string& path, uint64_t seed);

// One case for each operator whose fed tensors, in order, the .npy files fit. Throws if none does.
std::vector<CaseSource> ModelCasesWithInputs(const std::string& path,
                                             const std::vector<std::string>& inputs);

// Counts as unchecked, too, those of our operators that have no case among `sources`.
ModelCoverage CoverageOf(const std::string& path, const std::vector<CaseSource>& sources);

// Whether it has the form above. No recipe has.
bool IsModelCaseName(const std::string& name);
// PATH#SUBGRAPH.POSITION alone is short for typical inputs with seed 0.
CaseSource ModelCaseNamed(const std::string& name);

}  // namespace lockstep
