// What a certificate is about. All else in it follows from this and from the raw outputs.
#pragma once

#include <string>
#include <vector>

#include "conformance/targets/protocol/target.h"

namespace lockstep {

// An edition is the rules for a level, with the wording of the text. A certificate is verified by
// its own, so the code keeps every one.
//   1: one pass earns a level, and a waiver's max_error covers the first wrong call alone.
//   2: most cases must be evidence, max_error covers everything, and a resumption is recorded.
//   3: margin and precision, the passes under each waiver, and unused waivers in one line.
//   4: rows are judged beside a row that has no defined result, and a fallback is no pass.
inline constexpr int kEdition = 4;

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
