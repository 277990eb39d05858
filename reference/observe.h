// Situations of the recurrent kernels that belong to no single rounding step.
#pragma once

#include <vector>

#include "models/port/lockstep_port.h"
#include "reference/situations.h"

namespace lockstep::reference {

// A row that is all zero or of one sign. `low` and `high` are its range, widened to hold 0.
void NoteRowKind(Site site, double low, double high, Situations& seen);

// Extreme 8-bit weights and, for an integer LSTM, its scales and kinds of input row.
void NoteOperands(const lockstep_op& op, Situations& seen);

// Notes when one unit's tanh stays saturated step after step.
class RunWatcher {
 public:
  RunWatcher(int units, Situations& seen) : lengths_(units), seen_(seen) {}

  void Step(int unit, bool saturated) {
    lengths_[unit] = saturated ? lengths_[unit] + 1 : 0;
    seen_.NoteIf(lengths_[unit] >= 32, Site::kTanh, kLongRun);
  }

 private:
  std::vector<int> lengths_;
  Situations& seen_;
};

}  // namespace lockstep::reference
