#pragma once

#include <memory>

#include "conformance/targets/protocol/target.h"
#include "models/lockstep_port.h"

namespace lockstep {

// Runs a port in this process, with a worker's guards. For tests and fuzzers: a crash is fatal.
std::unique_ptr<Target> InProcessTarget(const lockstep_port& port);

}  // namespace lockstep
