// The open suites' cases of the operators that lowered layers are made of.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/recipe/recipe.h"

namespace lockstep {

// For SUB and MUL: a third of ADD's cases in the same arithmetic, as far as their words fit, and
// all of its sweeps and invalid models. Which third depends on the case alone.
std::vector<Recipe> CasesLikeThoseOfAdd(std::span<const std::string> published, Mode mode);

// The cases aimed at one mode. Each round has the same sizes and patterns, with other options.
std::vector<Recipe> AimedCases(Mode mode, int round);

}  // namespace lockstep
