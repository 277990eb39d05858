#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace lockstep {

// In lower-case hexadecimal.
std::string Sha256(std::span<const uint8_t> bytes);
// Throws an InputError that names the file.
std::string Sha256OfFile(const std::string& path);

}  // namespace lockstep
