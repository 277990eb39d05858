// The one answer to "is this the same bug?", for `check` and `fuzz` alike. See docs/failures.md.
#pragma once

#include <string>
#include <tuple>

#include "conformance/cases/select/trigger.h"
#include "conformance/run/shrink/shrink_recipe.h"

namespace lockstep {

// What a failing case shows of the bug behind it.
struct BugSigns {
  static BugSigns Of(const Shrunk& shrunk, const Traits& traits);

  // Lower for a bug of which more is known, and that needs less.
  auto Rank() const { return std::tuple(recurrence, needs.size(), !off_by_one); }

  Mode mode = {};
  FailureKind kind = FailureKind::kValue;
  std::string symptom;
  Deviation deviation = Deviation::kOther;  // as far as it tells bugs apart
  bool off_by_one = false;
  Recurrence recurrence = Recurrence::kUnknown;
  Words needs, has;  // what the failure needs, and all that its case has
};

inline bool IsOfGraph(const BugSigns& bug) { return bug.has.contains(std::string(kGraphTrait)); }

// Whether they are wrong in the same way, in the same kernels.
bool AreAlike(const BugSigns& one, const BugSigns& other);

// Whether `known` accounts for `other` too. Its rank must not be the higher.
bool Explains(const BugSigns& known, const BugSigns& other);

inline bool AreOneBug(const BugSigns& one, const BugSigns& other) {
  return one.Rank() <= other.Rank() ? Explains(one, other) : Explains(other, one);
}

}  // namespace lockstep
