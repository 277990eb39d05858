#pragma once

#include <functional>

#include "models/port/lockstep_port.h"

namespace lockstep {

// A worker's whole life: answers the host on stdin and stdout, and returns the exit code.
// `get_port` runs once the port's own prints can no longer reach the host's stream.
int Serve(const std::function<const lockstep_port*()>& get_port);

}  // namespace lockstep
