#pragma once

#include <string>

#include "conformance/report/report.h"

namespace lockstep {

// A selection that holds every valid case that the target took, and few that it declined.
std::string SeemingScope(const Report& report, size_t target);

}  // namespace lockstep
