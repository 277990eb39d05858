#pragma once

#include <functional>

#include "conformance/targets/worker/server.h"

namespace lockstep {

// A worker's whole life: answers the host on stdin and stdout, and returns the exit code.
// The argument runs once a kernel's own prints can no longer reach the host's stream.
int Serve(const std::function<std::unique_ptr<Server>()>& open);
int Serve(const std::function<const lockstep_port*()>& get_port);

}  // namespace lockstep
