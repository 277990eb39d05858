// Lockstep replaces only what it wrote. It tells that by a file's content, never by its name.
#pragma once

#include <cstdint>
#include <string>

namespace lockstep {

// What a command writes to a file that the user names. Only its like may replace it.
enum class Product : uint8_t { kReport, kProfile, kFirmware, kJobFile };

// Whether writing there loses nothing of the user's: the path holds such a product, an empty file,
// a stream or nothing.
bool IsReplaceable(const std::string& path, Product product);
// Throws an InputError that names the file.
void RequireReplaceable(const std::string& path, Product product);

}  // namespace lockstep
