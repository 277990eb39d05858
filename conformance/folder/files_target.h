// files:DIR: outputs that a device wrote into the folders of an export. See docs/export.md.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "conformance/protocol/target.h"

namespace lockstep {

inline constexpr std::string_view kFilesPrefix = "files:";

// Throws InputError if the folder is not an export.
std::unique_ptr<Target> OpenFilesTarget(const std::string& dir);

}  // namespace lockstep
