// A target with the terms on which it is judged. Runs, reports and certificates all hold this.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "conformance/judge/profile.h"
#include "conformance/judge/waivers.h"
#include "conformance/targets/protocol/target.h"
#include "models/ops/operator.h"

namespace lockstep {

// As the user gave them.
struct Terms {
  std::string profile;               // a name or a file; empty for each target's own
  std::vector<std::string> waivers;  // names or files; "none" drops those shipped with the target
};

struct TargetRecord {
  // Both throw InputError for a bad scope, and this one also for a bad profile or waiver file.
  static TargetRecord Load(const TargetInfo& info, const Terms& terms, const std::string& share);
  TargetRecord(TargetInfo about, Profile judged_by = {}, std::vector<Waiver> excused_by = {});

  // Whether the case may be sent to the target.
  bool Takes(const Traits& traits) const;
  // A whole runtime does whatever its scope, and another target if its scope says so.
  bool TakesGraphs() const {
    return info.capabilities().knows_every_operator || (scope && scope->Names(kGraphTrait));
  }
  // Marks the failure as waived if a waiver covers it, and says whether one does.
  bool Waive(const Traits& traits, Verdict& verdict) const;
  bool Knows(const OperatorRow& op) const {
    return !op.on_request() ||
           (scope ? scope->Names(op.name) : info.capabilities().knows_every_operator);
  }

  TargetInfo info;
  std::optional<Selection> scope;  // from `info`
  Profile profile;
  std::vector<Waiver> waivers;          // those that apply to this target
  std::vector<Profile> other_profiles;  // tried on a wrong value, for a hint
};

// A name for --target, without the values of a command's NAME=value.
std::string RedactedName(const std::string& name);

// Has the target derive its parameters as the profile does.
inline void Follow(const Profile& profile, Target& target) {
  target.settings[kMicroLstmSetting] = profile.arithmetic.micro_lstm ? "true" : "false";
}

// Enough of a record to tell whether two runs, perhaps on two machines, can be joined.
struct TargetFingerprint {
  static TargetFingerprint Of(const TargetRecord& record);

  std::string name, profile;
  std::string terms;  // a digest of the profile, waivers and scope
  Identity identity;
  bool is_loosened = false;  // its profile
};

// For the end of a verdict: ", on a loosened profile (NAME)", if any of the targets has one.
std::string LoosenedClause(const std::vector<TargetFingerprint>& targets);
std::vector<TargetFingerprint> Fingerprints(std::span<const TargetRecord> targets);

// What differs, as a phrase, or nothing.
std::string Difference(const std::vector<TargetFingerprint>& left,
                       const std::vector<TargetFingerprint>& right);

// Whether generated cases are to have weights of -128: if all the profiles or the filter say so.
bool WantsFullWeightRange(std::span<const TargetRecord> targets, const Selection& filter);

}  // namespace lockstep
