// What a shrunk case says about the cases that meet the same bug.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "conformance/cases/select/traits.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// Words of a selection, such as "peephole", "o<c" and "act=relu".
using Words = std::set<std::string>;

// The recipe that a case of this name was made from, if it was.
std::optional<Recipe> CanonicalRecipe(const std::string& name);

// The modes that share their kernels with this one, as a selection.
std::string KernelFamily(Mode mode);

// What a failure can need whatever the seed is. The rest only make some values more likely.
Words OptionWords(const Recipe& recipe, const Traits& traits);

}  // namespace lockstep
