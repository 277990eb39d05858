#pragma once

#include <vector>

#include "conformance/report/report.h"

namespace lockstep {

// Puts every failure that is not waived in one group, by what the failing cases share and the
// passing ones lack. The example of a group is the smallest of its cases that fail in its way.
std::vector<FailureGroup> GroupFailures(const Report& report);

}  // namespace lockstep
