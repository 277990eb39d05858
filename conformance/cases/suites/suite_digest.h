#pragma once

#include <string>
#include <vector>

#include "models/graph/graph_case.h"
#include "models/ops/case.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// The case's name and the SHA-256 of its CaseBytes.
std::string DigestLine(const Case& test);
std::string DigestLine(const GraphCase& test);

// SHA-256 over each recipe's DigestLine.
std::string SuiteDigest(const std::vector<Recipe>& recipes);

}  // namespace lockstep
