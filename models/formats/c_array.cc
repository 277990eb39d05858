#include "models/formats/c_array.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string_view>

#include "models/base/error.h"
#include "models/base/words.h"
#include "models/formats/tflite_file.h"

namespace lockstep {
namespace {

bool IsWordLetter(char letter) {
  return std::isalnum(static_cast<uint8_t>(letter)) || letter == '_';
}

// Takes a word, a number or one other character. Comments, strings and directives are passed over.
std::string_view NextToken(std::string_view& text) {
  const auto skip_past = [&](std::string_view end, size_t from) {
    text.remove_prefix(
        std::min(std::min(text.find(end, from), text.size()) + end.size(), text.size()));
  };
  while (!text.empty()) {
    if (text.starts_with("/*")) {
      skip_past("*/", 2);
    } else if (text.starts_with("//") || text[0] == '#') {
      skip_past("\n", 1);
    } else if (text[0] == '"') {
      skip_past("\"", 1);
    } else if (kWhitespace.find(text[0]) != text.npos || text[0] == '\\') {
      text.remove_prefix(1);
    } else {
      const bool word = IsWordLetter(text[0]) || text[0] == '-';
      const size_t length =
          word ? std::find_if_not(text.begin() + 1, text.end(), IsWordLetter) - text.begin() : 1;
      return std::exchange(text, text.substr(length)).substr(0, length);
    }
  }
  return {};
}

std::optional<uint8_t> ByteOf(std::string_view token) {
  if (token.ends_with('u') || token.ends_with('U')) token.remove_suffix(1);
  const bool hex = token.starts_with("0x") || token.starts_with("0X");
  if (hex) token.remove_prefix(2);
  int value = 0;
  const auto [end, error] = std::from_chars(token.begin(), token.end(), value,
                                            hex                      ? 16
                                            : token.starts_with('0') ? 8
                                                                     : 10);
  if (error != std::errc() || end != token.end() || value < -128 || value > 255)
    return std::nullopt;
  return static_cast<uint8_t>(value);
}

}  // namespace

std::optional<Bytes> ModelInCArray(std::span<const uint8_t> file) {
  constexpr size_t kMaxPreamble = 1 << 20;  // so that a large foreign file is refused quickly
  std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  if (HasModelIdentifier(file) || text.substr(0, 4096).find('\0') != text.npos) return std::nullopt;
  std::optional<Bytes> model;
  Bytes list;  // of the numbers since the last token that was neither a byte nor a comma
  for (bool more = true; more;) {
    const std::string_view token = NextToken(text);
    more = !token.empty();
    if (const std::optional<uint8_t> byte = ByteOf(token)) {
      list.push_back(*byte);
    } else if (token != ",") {
      if (HasModelIdentifier(list)) {
        if (model)
          throw InputError("it holds several models as C arrays; give each a file of its own");
        model = std::move(list);
      }
      list.clear();
    }
    if (!model && !HasModelIdentifier(list) && file.size() - text.size() > kMaxPreamble) break;
  }
  return model;
}

}  // namespace lockstep
