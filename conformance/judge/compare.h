// The two ways in which values are judged. Shapes and types have been checked by then.
#pragma once

#include "conformance/judge/judge.h"

namespace lockstep {

// ADD and the integer LSTM: as the reference, but for what the profile allows.
Verdict CompareExactly(const Case& test, const Expectation& expected, const Outcome& outcome,
                       const Profile& profile);

// Float and hybrid RNN and LSTM: each step within bounds that start from the target's last step.
Verdict CompareAnchored(const Case& test, const Outcome& outcome, const Profile& profile);

}  // namespace lockstep
