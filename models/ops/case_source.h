#pragma once

#include <functional>
#include <string>

#include "models/ops/case.h"

namespace lockstep {

// A case that is made only when it is run, so that a long list stays small.
struct CaseSource {
  std::string name;            // as Case::name
  std::function<Case()> make;  // may be called again, from any thread
  // For a bad operator in a user's file: why it cannot be run. `make` is then empty.
  std::string problem;
};

}  // namespace lockstep
