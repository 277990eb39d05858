// Profiles as TOML. Reading throws an InputError that names the file, the line and the cause.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "conformance/judge/profile.h"

namespace lockstep {

// "key = value" for every key but the name.
std::vector<std::string> KeyLines(const Profile& profile);
// TOML that ParseProfile turns back into the same profile. It extends nothing.
std::string ProfileText(const Profile& profile);
// For the text that a report or a certificate holds. `origin` names it in errors.
Profile ParseProfile(std::string_view toml, const std::string& origin);

// The profiles in `share`, by name.
std::vector<Profile> BuiltInProfiles(const std::string& share);
// A built-in profile's name, or the path of a file.
Profile LoadProfile(const std::string& name, const std::string& share);

}  // namespace lockstep
