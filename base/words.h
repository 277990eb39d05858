// Splitting and joining the words of recipes and selections.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"

namespace lockstep {

inline constexpr std::string_view kWhitespace = " \t\r\n";

inline std::vector<std::string_view> Split(std::string_view text, std::string_view separators,
                                           bool keep_empty = false) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (keep_empty || end > start) parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

inline std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

template <typename Parts>
std::string Join(const Parts& parts, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& part : parts) {
    if (!std::exchange(first, false)) text += separator;
    text += part;
  }
  return text;
}

// The first few, and how many more.
inline std::string Listed(std::vector<std::string> names, size_t most = 8) {
  const size_t more = names.size() - std::min(names.size(), most);
  names.resize(names.size() - more);
  return Join(names, ", ") + (more > 0 ? " and " + std::to_string(more) + " more" : "");
}

// The position of the text among the names. Throws InputError.
template <typename Names>
int Choose(std::string_view text, const Names& names) {
  const auto found = std::find(std::begin(names), std::end(names), text);
  if (found == std::end(names)) {
    throw InputError("'" + std::string(text) + "' is not one of " + Join(names, ", "));
  }
  return static_cast<int>(found - std::begin(names));
}

// In lower case and without a byte order mark, as text pasted from a file may have.
inline std::string Folded(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::string folded(text);
  for (char& letter : folded) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return folded;
}

}  // namespace lockstep
