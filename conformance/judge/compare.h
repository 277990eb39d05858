// The two ways in which values are judged. Shapes and types have been checked by then.
#pragma once

#include "conformance/judge/judge.h"

namespace lockstep {

// By element or by step.
Verdict CompareExactly(const Case& test, const Expectation& expected, const Outcome& outcome,
                       const Profile& profile);

// By bounds.
Verdict CompareAnchored(const Case& test, const Outcome& outcome, const Profile& profile);

}  // namespace lockstep
