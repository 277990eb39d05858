#pragma once

#include <string>
#include <vector>

#include "models/recipe/recipe.h"

namespace lockstep {

// SHA-256 over each recipe's text and the SHA-256 of its CaseBytes, one line a recipe.
std::string SuiteDigest(const std::vector<Recipe>& recipes);

}  // namespace lockstep
