// A user's whole model as one case. Everything here throws an InputError that names the file.
//
// It is named PATH#graph:SEED on generated inputs, or else PATH#graph:model-input=A.npy and so on.
// Each carry adds :carry=OUTPUT=INPUT, with their positions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/graph/graph_case.h"
#include "models/ops/case_source.h"

namespace lockstep {

// As the flags or a case's name give it.
struct ModelFeed {
  // Splits a case's name into PATH#PLACE and this.
  static ModelFeed In(std::string_view name, std::string& place);

  std::vector<std::string> inputs, carries;
  uint64_t seed = 0;  // if there are no inputs
};

// `notes` gets what the user should know about the inputs.
GraphCase WholeModel(const std::string& path, const ModelFeed& feed,
                     std::vector<std::string>& notes);
// What follows PATH#graph in its name, and PATH#SUBGRAPH.POSITION in those of its operators.
std::string FeedSuffix(const GraphCase& test);

CaseSource GraphSource(GraphCase test);

bool IsGraphCaseName(const std::string& name);
CaseSource GraphCaseNamed(const std::string& name);

}  // namespace lockstep
