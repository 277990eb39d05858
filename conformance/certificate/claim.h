// What a certificate is about. All else in it follows from this and from the raw outputs.
#pragma once

#include <string>
#include <vector>

#include "conformance/certificate/edition.h"
#include "conformance/targets/protocol/target.h"

namespace lockstep {

struct Claim {
  std::string lockstep;  // the version that ran the suite
  std::string suite;     // such as "gate@1"
  TargetInfo target;
  std::vector<std::string> narrowings;  // selections that narrow the target's own scope
  std::string profile_toml, waivers_toml;
  int edition = kEdition;
  int64_t resumed_cases = 0;  // whose outputs come from an earlier, interrupted run
};

}  // namespace lockstep
