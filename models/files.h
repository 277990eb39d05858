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
// Drops a byte order mark.
std::string ReadTextFile(const std::string& path, int64_t max_bytes);

// As ReadFile, but only the pages that are looked at are loaded.
class MappedFile {
 public:
  MappedFile(const std::string& path, int64_t max_bytes);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const uint8_t> bytes() const { return bytes_; }

 private:
  std::span<uint8_t> bytes_;
};

// Atomic: the file is either as it was, or whole.
void WriteFile(const std::string& path, std::span<const uint8_t> bytes);
void WriteFile(const std::string& path, std::string_view text);

}  // namespace lockstep
