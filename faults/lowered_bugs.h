// The part of the catalogue that is in FULLY_CONNECTED, MUL, SUB and the unary operators.
#pragma once

#include <span>

#include "faults/fault.h"

namespace lockstep::faults {

std::span<const Fault> RealLoweredBugs();
std::span<const Fault> SubtleLoweredBugs();

}  // namespace lockstep::faults
