// The part of the catalogue that aims at what the first version of the suites does not try.
#pragma once

#include "faults/fault.h"

namespace lockstep::faults {

std::span<const Fault> BlindSpotBugs();

}  // namespace lockstep::faults
