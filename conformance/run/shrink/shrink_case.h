// Shrinking for a case that is given by its values, such as one from a model or a folder.
#pragma once

#include <optional>

#include "conformance/run/shrink/replayer.h"

namespace lockstep {

// A recipe with the mode, options and sizes of a valid case, if there is one.
std::optional<Recipe> RecipeLike(const Case& test);

// Drops options, calls, steps, rows and columns of a valid case, then sets values to zero. The
// result has not been confirmed in a fresh worker.
Case ShrinkCase(Replayer& replayer, Case test, const Failure& failure, Search::Options options);

}  // namespace lockstep
