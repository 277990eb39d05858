#pragma once

#include "conformance/judge/judge.h"

namespace lockstep::faults {

// Whether a planted kernel's outcome is the target's. Where sums may come in any order, it is if
// they are far closer to each other than the target is to the reference.
bool Agree(Mode mode, const Profile& profile, const Expectation& expected, const Outcome& target,
           const Outcome& planted);

}  // namespace lockstep::faults
