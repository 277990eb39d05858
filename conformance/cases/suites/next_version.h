// The cases that the open version of the suites adds to the last published list.
#pragma once

#include <string>
#include <vector>

#include "models/recipe/recipe.h"

namespace lockstep {

// A suite's seeds lie below this, and each --seed adds it once more.
inline constexpr int kSeedsPerSuiteSeed = 1000;

// Distinct recipes' texts, none of them among the `published` ones.
std::vector<std::string> AddedCases(const std::vector<std::string>& published, bool full);

// For a mode of another binary operator: the published cases of ADD in the same arithmetic, as far
// as their words fit it.
std::vector<std::string> CasesLikeThoseOfAdd(const std::vector<std::string>& published, Mode mode);

}  // namespace lockstep
