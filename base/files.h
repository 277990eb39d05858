// Reading and writing whole files. Each function throws an InputError that names the file.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/array.h"
#include "base/descriptor.h"

namespace lockstep {

inline constexpr int64_t kMaxFileBytes = (int64_t{1} << 31) - 1;  // FlatBuffers' own limit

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
  std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()};
  }

 private:
  std::span<uint8_t> bytes_;
};

// The file that a write to the path would replace or create, with links followed. Empty for a
// stream: a device, a pipe, or an open descriptor such as /dev/stdout.
std::string FileBehind(const std::string& path);

// Atomic: the file is either as it was, or whole. A stream is added to. The permissions are for a
// new file.
void WriteFile(const std::string& path, std::span<const uint8_t> bytes, mode_t permissions = 0666);
void WriteFile(const std::string& path, std::string_view text, mode_t permissions = 0666);

// With its parents, unless it is there.
void CreateFolder(const std::string& dir);

// Locks a folder, or a file that it creates, until the result or the process goes. If another holds
// the lock it throws `if_taken` or, where that is empty, waits.
Descriptor Lock(const std::string& path, const std::string& if_taken);

}  // namespace lockstep
