// Cuts a model down to the fewest operators on which its untouched run is still wrong, or else
// still in doubt. In a smaller graph the bounds say more, so a doubt may turn out to be a bug.
#pragma once

#include <memory>

#include "conformance/graph/trial.h"

namespace lockstep {

struct Reduction {
  // Null if no file that Lockstep writes shows it. A node's place is that in the smaller file.
  std::unique_ptr<Trial> trial;
  bool needs_taps = false;              // the user's own outputs do not show it
  bool needs_outside_constant = false;  // one behind the flatbuffer
};

// The trial has been judged.
Reduction Reduce(const Trial& trial, Target& target, const TargetRecord& record);

}  // namespace lockstep
