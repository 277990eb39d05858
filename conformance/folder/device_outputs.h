// The outputs and states that a device has left in a case's folder. See docs/devices.md.
#pragma once

#include <filesystem>
#include <optional>

#include "conformance/targets/protocol/target.h"

namespace lockstep {

// If it has left word that it crashed, failed or declined. Throws InputError.
std::optional<Outcome> ReadDeviceEnding(const std::filesystem::path& folder);

// Throws InputError if an output is missing, or an array is unreadable or there twice.
Outcome ReadDeviceOutputs(const std::filesystem::path& folder, const Case& test);

}  // namespace lockstep
