// Whether a target's outcome agrees with the reference. See docs/judging.md.
#pragma once

#include <vector>

#include "conformance/judge/profile.h"
#include "conformance/judge/undefined_steps.h"
#include "conformance/judge/verdict.h"
#include "conformance/targets/protocol/target.h"
#include "reference/situations.h"

namespace lockstep {

// Of a case that did not complete, and was not declined.
FailureKind KindOf(Ending ending);

enum class Criterion : uint8_t {
  kByElement,  // equal to the reference, but for what the profile allows
  kByStep,     // equal to the reference, states too, or else within one step of the exact result
  kByBounds,   // each step within bounds that start from the target's last step
};
Criterion CriterionOf(Mode mode);

// Whether right results differ even under the tightest profile.
inline bool HasBounds(Mode mode) {
  return CriterionOf(mode) == Criterion::kByBounds || (IsActivation(mode) && !IsQuantized(mode));
}

// What the reference makes of a case, whichever target runs it.
struct Expectation {
  bool valid = false;     // if not, nothing is set but `undefined`
  std::string undefined;  // why this arithmetic has no result for a model that another has one for
  std::optional<Case> loaded;     // with its values rounded, if the arithmetic has narrow floats
  std::vector<CallResult> calls;  // float RNN and LSTM results are judged by bounds, not by these
  Situations situations;
  UndefinedSteps undefined_steps;

  // A hybrid kernel may then do anything with the row's step.
  bool HasMinuteRow() const {
    return situations.Has(Site::kXRow, kTiny) || situations.Has(Site::kHRow, kTiny) ||
           situations.Has(Site::kMRow, kTiny);
  }
};

// `traces` gets the inner values of each call.
Expectation Expect(const Case& test, const reference::Arithmetic& arithmetic,
                   std::vector<reference::Trace>* traces = nullptr);

// `expected` must come from the profile's arithmetic. Scopes and waivers are for the caller.
Verdict Judge(const Case& test, const Expectation& expected, const Outcome& outcome,
              const Profile& profile);

}  // namespace lockstep
