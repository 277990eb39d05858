#pragma once

#include "models/ops/mode.h"

namespace lockstep {

// The gate has fewer cases of a mode whose cells are another mode's: in two directions, for one
// step, or with their weights typed uint8.
inline bool IsSparedInGate(Mode mode) {
  return PartMode(mode) != mode || (IsRecurrent(mode) && Info(mode).weights == LOCKSTEP_UINT8);
}

}  // namespace lockstep
