#include "tools/cli/outputs.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "tools/cli/delivery.h"

namespace lockstep {

// It goes by the words, so that a baseline survives a mistake in its flag's name too.
void Outputs::SetEarlierReportsAside(const std::vector<std::string>& words) const {
  for (const auto& [path, product] : files) {
    const auto is_it = [&](const std::string& word) {
      std::error_code missing;
      const size_t start = word.starts_with("--") ? word.find('=') + 1 : 0;
      return std::filesystem::equivalent(word.substr(start), path, missing);
    };
    const bool is_read = std::ranges::count_if(words, is_it) >
                         std::ranges::count_if(files, is_it, &decltype(files)::value_type::first);
    if (product == Product::kReport && !is_read) SetAside(path);
  }
}

void Outputs::RequireWritable() const {
  std::set<std::string> places;
  for (const auto& [path, product] : files) {
    lockstep::RequireWritable(path, product, folder);
    const std::string place = FileBehind(path);
    if (!place.empty() && !places.insert(place).second)
      throw InputError(path + ": is named for two reports");
  }
}

}  // namespace lockstep
