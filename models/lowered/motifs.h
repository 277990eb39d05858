// Graphs of a few operators, in the shapes that have broken runtimes.
#pragma once

#include "models/lowered/builder.h"

namespace lockstep::lowered {

void BuildMotif(const Recipe& recipe, Builder& builder);

}  // namespace lockstep::lowered
