// Random recipes, for campaigns, properties, libFuzzer and the naive tester. Unlike what a recipe
// expands to, what is drawn here may change in any release.
#pragma once

#include "models/recipe/chooser.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {

inline constexpr int64_t kDefaultWork = 20'000;
inline constexpr int kWorkOfGraph = 6;  // by how much a graph's budget should be larger

// A recipe with no problem, whose model is valid. Its Work is at most `budget`, unless no size is
// left above 1.
Recipe RandomRecipe(const Chooser& choose, Mode mode, int64_t budget = kDefaultWork);

// The same in the mode of `recipe`, which may be a graph's.
Recipe RandomRecipe(const Chooser& choose, Recipe recipe, int64_t budget);

// The recipe with one size, or its number of calls, raised far past the usual ones.
Recipe Enlarged(Recipe recipe, const Chooser& choose);

// The recipe with another seed, and with a few of its words drawn again. As valid as the above.
Recipe Mutated(Recipe recipe, const Chooser& choose, int64_t budget = kDefaultWork);

// The recipe with a model that is invalid on purpose.
Recipe WithRandomDefect(Recipe recipe, const Chooser& choose);

}  // namespace lockstep
