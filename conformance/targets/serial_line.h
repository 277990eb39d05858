#pragma once

#include <memory>
#include <string>

#include "conformance/firmware/link.h"

namespace lockstep {

// `port` is DEVICE[@BAUD]; the shell command may be empty. Throws InputError.
std::unique_ptr<Line> OpenSerialLine(const std::string& port, const std::string& reset_command);

}  // namespace lockstep
