// The terms on which a user's build of LiteRT is judged, whichever worker has loaded it.
#pragma once

#include <string>

#include "conformance/targets/protocol/target.h"

namespace lockstep {

// Chooses the profile by the build's processor and default delegate, and says whose waivers it
// shares. Any other target is left as it is.
void SetTermsOfBuild(TargetInfo& info, const std::string& share);

}  // namespace lockstep
