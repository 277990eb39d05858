// What a green verdict rests on, in every command. See docs/judging.md.
#pragma once

#include "conformance/judge/verdict.h"
#include "conformance/select/traits.h"

namespace lockstep {

// A pass that judged output values, which a wrong kernel could have got wrong.
inline bool IsEvidence(const Verdict& verdict, const Traits& traits) {
  return verdict.status == Status::kPass && !traits.Has("empty");
}

// Whether the target's arithmetic met the case's situations, and would have been caught out there.
inline bool MetSituations(const Verdict& verdict, const Traits& traits) {
  return IsEvidence(verdict, traits) ||
         (verdict.failure && verdict.failure->kind != FailureKind::kDeclined);
}

// The note of a `refused` that says nothing about the kernel.
inline constexpr char kRefusedByWorker[] = "the worker refused it, so the port was not asked";
// The note of an `unsupported` that was never run, after an interruption or too many crashes.
inline constexpr char kNotRun[] = "not run";

inline std::string GaveUpOn(const std::string& target) {
  return "gave up on " + target + ", which crashed or hung on case after case";
}

}  // namespace lockstep
