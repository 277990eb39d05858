// Cases from the operators in a user's model file: its shapes, weights and quantization, with
// generated inputs or the user's own.
//
// They are named PATH#SUBGRAPH.POSITION:INPUTS:SEED, where INPUTS is typical, wide, extremes or
// resized, or else PATH#SUBGRAPH.POSITION:input=A.npy:input=B.npy.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "models/formats/coverage.h"
#include "models/formats/model_file.h"
#include "models/ops/case_source.h"

namespace lockstep {

// One of a file's operators. Its cases keep the file open.
struct Place {
  const FileOperator& op() const { return file->operators()[index]; }
  std::string Name() const;  // PATH#SUBGRAPH.POSITION
  std::vector<std::string> Labels(std::string_view inputs) const;
  CaseSource Problem() const;  // for an invalid one, or one with unread weights

  std::shared_ptr<const ModelFile> file;
  std::string path;
  int index;
};

std::vector<Place> Places(const std::string& path, bool micro_lstm = true);

// A runtime may fold a unary operator on a constant away, and then cannot give its result as the
// graph's output. So the case feeds those values.
void FeedLoneConstant(Case& test);

// A few cases for each valid operator, and one with a `problem` for each invalid one. These
// functions throw InputError for a file that cannot be read.
std::vector<CaseSource> ModelCases(const std::string& path, uint64_t seed, bool micro_lstm = false);

// One case for each operator whose fed tensors the .npy or .npz files fit. Throws if none does.
std::vector<CaseSource> ModelCasesWithInputs(const std::string& path,
                                             const std::vector<std::string>& inputs);

// Counts as unchecked, too, those of our operators that have no case among `sources`. `why_not` is
// the reason for that, and empty if the cases are on generated inputs.
ModelCoverage CoverageOf(const std::string& path, const std::vector<CaseSource>& sources,
                         std::string_view why_not = "");

// Whether it has the form above. No recipe has.
bool IsModelCaseName(const std::string& name);
// PATH#SUBGRAPH.POSITION alone is short for typical inputs with seed 0.
CaseSource ModelCaseNamed(const std::string& name);

}  // namespace lockstep
