#pragma once

#include <functional>
#include <memory>
#include <string>

#include "conformance/targets/protocol/target.h"

namespace lockstep {

// The target that `open` starts from the command `name`. Nothing that it returns or throws holds
// the value of a NAME=value in that command, but for TargetInfo::as_typed.
std::unique_ptr<Target> OpenRedacted(const std::string& name,
                                     const std::function<std::unique_ptr<Target>()>& open);

}  // namespace lockstep
