#pragma once

#include <vector>

#include "conformance/report/report.h"

namespace lockstep {

// Puts every failure that is not waived in one group, by what the failing cases share and the
// passing ones lack. A group's cases, and so its example, start with the smallest.
std::vector<FailureGroup> GroupFailures(const Report& report);

}  // namespace lockstep
