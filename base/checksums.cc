#include "base/checksums.h"

#include <algorithm>
#include <filesystem>

#include "base/digest.h"
#include "base/words.h"

namespace lockstep {

namespace fs = std::filesystem;

Checksums ChecksumsOf(const std::string& dir) {
  Checksums checksums;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(dir)) {
    if (!entry.is_directory())
      checksums.emplace(entry.path().lexically_relative(dir), Sha256OfFile(entry.path()));
  }
  return checksums;
}

Checksums ParseChecksums(std::string_view text) {
  Checksums checksums;
  for (const std::string_view line : Split(text, "\r\n")) {
    const std::vector<std::string_view> words = Split(line, " *");
    checksums.emplace(std::filesystem::path(words.size() == 2 ? words[1] : line).lexically_normal(),
                      line.substr(0, 64));
  }
  return checksums;
}

std::string FindForeignFile(const std::string& dir, const Checksums& ours,
                            const std::string& except) {
  for (auto entry = fs::recursive_directory_iterator(dir); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().lexically_relative(dir);
    if (name == except) entry.disable_recursion_pending();
    if (name == except || fs::is_directory(entry->symlink_status())) continue;
    const auto [first, last] = ours.equal_range(name);
    if (first == last || !fs::is_regular_file(entry->symlink_status()))
      return "it already holds " + name + ", which Lockstep did not write there";
    const auto matches = [&](const auto& listed) {
      return listed.second.empty() || listed.second == Sha256OfFile(entry->path());
    };
    if (std::none_of(first, last, matches)) return name + " was changed after Lockstep wrote it";
  }
  return "";
}

}  // namespace lockstep
