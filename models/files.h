// Reading and writing whole files. Each function throws an InputError that names the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "models/array.h"

namespace lockstep {

// Refuses a folder, a device and a file above `max_bytes`, without reading it.
Bytes ReadFile(const std::string& path, int64_t max_bytes);
std::string ReadTextFile(const std::string& path, int64_t max_bytes);

// Atomic: the file is either as it was, or whole.
void WriteFile(const std::string& path, std::span<const uint8_t> bytes);
void WriteFile(const std::string& path, std::string_view text);

}  // namespace lockstep
