// A target with no scope may decline any case, and so could pass on a handful.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

#include "conformance/judge/evidence.h"
#include "conformance/targets/protocol/target.h"

namespace lockstep {

// What it did with the ordinary cases of one mode.
struct Uptake {
  // Whether the verdict shows the target's own choice to take the case or not. A runtime may crash
  // before it asks its delegate.
  static bool ShowsChoice(const Verdict& verdict) {
    if (verdict.failure) return verdict.failure->kind != FailureKind::kCrash;
    return verdict.note != kNotRun && verdict.note != kNotExported && verdict.note != kNotNamed &&
           !verdict.note.starts_with(kTooLarge);
  }

  void Add(const Verdict& verdict, const Traits& traits) {
    if (traits.Has("invalid") || !ShowsChoice(verdict)) return;
    const bool takes = verdict.status != Status::kUnsupported;
    runs |= takes;
    if (!traits.Has("unusual") && !traits.Has("in_place")) ++(takes ? taken : declined);
  }
  // It runs the mode, but declines most cases. Fewer than `least` may be chance.
  bool IsPoor(int64_t least) const { return runs && declined > taken && declined >= least; }
  std::string Complaint(const std::string& target, const std::string& mode) const {
    return fmt::format("{} has no scope, and declined {} of {} ordinary cases of {}", target,
                       declined, declined + taken, mode);
  }

  int64_t taken = 0, declined = 0;
  bool runs = false;  // any case, if only one that is not ordinary
};

}  // namespace lockstep
