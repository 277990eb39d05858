// Whether a target's outcome agrees with the reference. See docs/judging.md.
#pragma once

#include <vector>

#include "conformance/judge/profile.h"
#include "conformance/judge/verdict.h"
#include "conformance/protocol/target.h"
#include "reference/situations.h"

namespace lockstep {

// What the reference makes of a case, whichever target runs it.
struct Expectation {
  bool valid = false;             // if not, nothing else is set
  std::vector<CallResult> calls;  // float RNN and LSTM results are judged by bounds, not by these
  Situations situations;
};

Expectation Expect(const Case& test, const reference::Arithmetic& arithmetic);

// `expected` must come from the profile's arithmetic. Scopes and waivers are for the caller.
Verdict Judge(const Case& test, const Expectation& expected, const Outcome& outcome,
              const Profile& profile);

}  // namespace lockstep
