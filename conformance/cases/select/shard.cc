#include "conformance/cases/select/shard.h"

#include <fmt/core.h>

#include <charconv>

#include "base/error.h"
#include "base/words.h"

namespace lockstep {

Shard Shard::Parse(std::string_view text) {
  const auto number = [](std::string_view digits) {
    int value = 0;
    return std::from_chars(digits.begin(), digits.end(), value).ptr == digits.end() ? value : 0;
  };
  const std::vector<std::string_view> parts = Split(text, "/", /*keep_empty=*/true);
  const Shard shard = parts.size() == 2 ? Shard{number(parts[0]), number(parts[1])} : Shard{0, 0};
  if (shard.index < 1 || shard.index > shard.count) {
    throw InputError(fmt::format("--shard {}: write I/N, with I from 1 to N", text));
  }
  return shard;
}

std::string Shard::Text() const { return fmt::format("{}/{}", index, count); }

}  // namespace lockstep
