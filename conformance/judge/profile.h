// A profile names an arithmetic, and how far a result may stray from it. See docs/profiles.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reference/reference.h"

namespace lockstep {

struct Profile {
  std::string name = "litert";
  reference::Arithmetic arithmetic;

  int add_tolerance = 0;           // output steps that a quantized ADD may be off by
  bool flush_subnormals = false;   // float ADD may treat them as zero
  int float_bits = 24;             // of the significand: one rounding errs by 2^-float_bits
  double activation_error = 1e-6;  // of sigmoid and tanh, absolute
  double weak_width = 1e-3;        // an interval wider than this says little
  bool full_weight_range = false;  // 8-bit weights may be -128, which the specification rules out

  bool operator==(const Profile&) const = default;
};

// The ways in which the profile accepts more than the default does, as phrases.
std::vector<std::string> Loosenings(const Profile& profile);

// `origin` names the file in errors. Throws InputError.
Profile ParseProfile(std::string_view toml, const std::string& origin);
// TOML that ParseProfile turns back into the same profile.
std::string ProfileText(const Profile& profile);

// The profiles in `share`, by name.
std::vector<Profile> BuiltInProfiles(const std::string& share);
// A built-in profile's name, or the path of a file.
Profile LoadProfile(const std::string& name, const std::string& share);

}  // namespace lockstep
