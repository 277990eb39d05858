#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lockstep {

// In lower-case hexadecimal.
std::string Sha256(std::span<const uint8_t> bytes);
std::string Sha256(std::string_view text);
// Throws an InputError that names the file.
std::string Sha256OfFile(const std::string& path);

}  // namespace lockstep
