#include "base/text.h"

#include <flatbuffers/util.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>

namespace lockstep {
namespace {

bool IsPrintable(int code) {
  const bool control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
  const bool direction = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !control && !direction && code != 0xfffe && code != 0xffff;
}

}  // namespace

std::string Replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at; (at = text.find(from)) != text.npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  return result.append(text);
}

std::string Printable(std::string_view text, bool keep_newlines) {
  const std::string terminated(text);
  const char* const end = terminated.data() + terminated.size();
  std::string result;
  for (const char* at = terminated.data(); at < end;) {
    const char* next = at;
    const int code = flatbuffers::FromUTF8(&next);  // negative if malformed
    if (IsPrintable(code) || (keep_newlines && code == '\n')) {
      result.append(at, next);
      at = next;
    } else {
      result += fmt::format("\\x{:02x}", static_cast<uint8_t>(*at++));
    }
  }
  return result;
}

void Say(std::string_view text) {
  std::fputs((Printable(text, /*keep_newlines=*/true) + '\n').c_str(), stderr);
}

std::string ShellQuote(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
  if (!text.empty() && text.find_first_not_of(kPlain) == text.npos) return std::string(text);
  if (Printable(text) == text) return "'" + Replaced(text, "'", R"('\'')") + "'";
  return "$'" + Printable(Replaced(Replaced(text, "\\", R"(\\)"), "'", R"(\')")) + "'";
}

}  // namespace lockstep
