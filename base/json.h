// Reading and writing JSON. A reader throws an InputError that names the key.
#pragma once

#include <fmt/core.h>

#include <limits>
#include <nlohmann/json.hpp>
#include <string>

#include "base/error.h"
#include "base/files.h"
#include "base/words.h"

namespace lockstep {

using Json = nlohmann::json;
using JsonList = const Json::array_t&;  // for get_ref, since a loop would take any other value too

// Bytes that are not UTF-8 are replaced. Without an indent it is one line.
std::string Dump(const Json& json, int indent = -1);

// `keep` is asked about each part as it is parsed, so that a large file need not become a tree.
// With it, deep nesting is refused too.
Json ParseJson(const std::string& text, const Json::parser_callback_t& keep = nullptr);

// The message, without the library's code.
std::string CauseOf(const std::exception& error);

// Hands the file's content to `read`, and puts the file's name before any error.
template <typename Read>
auto ReadJson(const std::string& path, std::string_view what, int64_t max_bytes, Read read,
              const Json::parser_callback_t& keep = nullptr) {
  const std::string text = ReadTextFile(path, max_bytes);
  try {
    return read(ParseJson(text, keep));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: not a whole {}: {}", path, what, CauseOf(error)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

void Require(bool holds, std::string_view problem);

// That the key `format` is 1, the only one so far.
void RequireKnownFormat(const Json& object);

// The library would cut a fraction off, and wrap a large number around.
template <typename T>
T Integer(const Json& json, const char* key, T low = 0, T high = std::numeric_limits<T>::max()) {
  const auto within = [&](auto n) {
    return std::cmp_less_equal(low, n) && std::cmp_less_equal(n, high);
  };
  const Json& number = json.is_object() ? json.at(key) : json;
  if (number.is_number_unsigned() ? within(number.get<uint64_t>())
                                  : number.is_number_integer() && within(number.get<int64_t>())) {
    return number.get<T>();
  }
  throw InputError(fmt::format("'{}' must be a whole number from {} to {}", key, low, high));
}

// It must not be negative, if it is there.
template <typename T>
void ReadInteger(const Json& object, const char* key, T& value) {
  if (object.contains(key)) value = Integer<T>(object, key);
}

// The position of the key's text among the names, as an enumerator or an index.
template <typename T>
T Choice(const Json& object, const char* key, const auto& names) {
  const std::string text = object.at(key);
  const auto found = std::ranges::find(names, text);
  if (found == std::end(names)) throw InputError(fmt::format("unknown {} '{}'", key, text));
  return static_cast<T>(found - std::begin(names));
}

}  // namespace lockstep
