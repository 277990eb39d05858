// Finds the tightest profile that a target passes. See docs/judging.md.
#pragma once

#include "conformance/run/check.h"

namespace lockstep {

struct Identification {
  // With no name. If a case is unexplained, it is as wide as plain cases call for.
  Profile profile;
  Report report;  // of the cases in the target's scope, under the profile
  // The first case that fails under every profile that explains the others, if there is one.
  std::string unexplained, message;
};

// Of the pool's one target. `built_in` give each format its weak_width. Of the options, only the
// filter, the shard and the progress count.
Identification Identify(const std::vector<CaseSource>& sources, TargetPool& pool,
                        const std::vector<Profile>& built_in, const CheckOptions& options);

// "tflite-micro's LSTM, single rounding, sigmoid and tanh within 0.0007"
std::string Description(const Profile& profile);
// The file that `identify` writes. It knows its own files by this text, so that must not change.
std::string IdentifiedProfileText(const std::string& target, const Profile& profile);

}  // namespace lockstep
