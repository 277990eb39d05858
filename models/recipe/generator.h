// Random recipes. Unlike what a recipe expands to, what is drawn here may change in any release.
#pragma once

#include <cstdint>
#include <optional>

#include "models/base/random.h"
#include "models/recipe/recipe.h"

namespace lockstep {

// About what it costs to expand, run and judge the case, in multiply-adds.
int64_t Work(const Recipe& recipe);

inline constexpr int64_t kDefaultWork = 20'000;

// A recipe with no problem, whose model is valid. Its Work is at most `budget`, unless no size is
// left above 1.
Recipe RandomRecipe(Random& random, std::optional<Mode> mode = std::nullopt,
                    int64_t budget = kDefaultWork);

// The recipe with another seed, and with a few of its parts drawn again. As valid as the above.
Recipe Mutated(Recipe recipe, Random& random, int64_t budget = kDefaultWork);

// The recipe with a model that is invalid on purpose.
Recipe WithRandomDefect(Recipe recipe, Random& random);

}  // namespace lockstep
