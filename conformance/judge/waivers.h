// Known failures that do not fail a run. See docs/failures.md.
#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/cases/select/selection.h"
#include "conformance/judge/verdict.h"

namespace lockstep {

struct Waiver {
  std::string id;  // unique in its file
  std::string reason;
  Selection cases;
  std::vector<std::string> targets;  // empty for all; "!NAME" leaves one out
  std::vector<FailureKind> kinds;    // empty for all
  std::string message;               // a part of the failure's message
  double max_error = INFINITY;       // beyond the bound

  // A target may go by several names.
  bool AppliesTo(const std::vector<std::string_view>& names) const;
  // Whether the case is known to write out of bounds, which may go unnoticed until a later one.
  bool ExpectsDamage(const Traits& traits) const;
  bool Covers(const Traits& traits, const Failure& failure) const;
};

// `origin` names the file in errors. Both throw InputError.
std::vector<Waiver> ParseWaivers(std::string_view toml, const std::string& origin);
std::vector<Waiver> LoadWaivers(const std::string& path);

// TOML that ParseWaivers turns back into the same waivers.
std::string WaiversText(const std::vector<Waiver>& waivers);

}  // namespace lockstep
