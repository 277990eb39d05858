// What a green verdict rests on, in every command. See docs/judging.md.
#pragma once

#include "base/words.h"
#include "conformance/cases/select/traits.h"
#include "conformance/judge/verdict.h"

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
// And of one that the target never saw, for other reasons.
inline constexpr char kNotExported[] = "this case was not exported",
                      kOutsideScope[] = "outside its scope",
                      kNotNamed[] = "it has no scope that names this operator";
inline constexpr char kDeclinedInScope[] = "declined a case inside its own scope: ";
// How the message starts if a device has left nothing of use for a whole model.
inline constexpr char kNoOutputs[] = "it has no outputs to judge: ";
// How the note of an `inconclusive` starts if the results are right, but come from other code.
inline constexpr char kFellBack[] = "it was left to a fallback: ";

// Of a code path's label. A "scalar fallback" is a loop of the kernel itself, and so is under test.
inline bool IsFallback(const std::string& label) {
  const std::string folded = Folded(label);
  return folded.find("fallback") != folded.npos && folded.find("scalar") == folded.npos;
}

inline std::string GaveUpOn(const std::string& target) {
  return "gave up on " + target + ", which crashed or hung on case after case";
}

}  // namespace lockstep
