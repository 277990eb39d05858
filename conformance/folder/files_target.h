// files:DIR: outputs that a device wrote into the folders of an export. See docs/devices.md.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "conformance/targets/protocol/target.h"

namespace lockstep {

// The version of the suites that an export was made from, if the target is one. Throws InputError.
std::optional<int> SuiteVersionOfTarget(const std::string& name);

// Throws InputError if the folder is not an export.
std::unique_ptr<Target> OpenFilesTarget(const std::string& dir);

}  // namespace lockstep
