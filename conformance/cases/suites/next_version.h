// The cases that the open version of the suites adds to the last published list.
#pragma once

#include <string>
#include <vector>

#include "conformance/cases/suites/suite.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// A suite's seeds lie below this, and each --seed adds it once more.
inline constexpr int kSeedsPerSuiteSeed = 1000;

// Distinct recipes' texts, none of them among the `published` ones.
std::vector<std::string> AddedCases(const std::vector<std::string>& published, SuiteId suite);

}  // namespace lockstep
