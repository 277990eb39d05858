#pragma once

#include <string>

namespace lockstep {

// The name of this machine's processor, for a target's identity.
std::string HostCpu();

}  // namespace lockstep
