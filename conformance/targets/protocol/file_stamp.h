#pragma once

#include <fmt/core.h>
#include <sys/stat.h>

#include <string>

namespace lockstep::wire {

// A worker greets with the stamp of its program. If the host gets the same stamp from the same
// path, the two see one file, and the host can hash it. Empty if there is no such regular file.
inline std::string FileStamp(const std::string& path) {
  struct stat64 file = {};
  if (stat64(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return "";
  return fmt::format("{} {} {} {}", file.st_dev, file.st_ino, file.st_size, file.st_ctime);
}

}  // namespace lockstep::wire
