#include "models/recipe/spelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/words.h"
#include "models/ops/size_limits.h"

namespace lockstep::spelling {
namespace {

template <typename T>
T Number(std::string_view text, const char* kind) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::result_out_of_range) {
    throw InputError(fmt::format("{} is past the limit", text));
  }
  if (error != std::errc() || end != text.data() + text.size()) {
    throw InputError(fmt::format("'{}' is not {}", text, kind));
  }
  return value;
}

template <typename T>
void ReadList(std::string_view text, std::string_view separators, std::vector<T>& items) {
  items.clear();
  for (const std::string_view part : Split(text, separators, /*keep_empty=*/true)) {
    Read(part, items.emplace_back());
  }
}

template <typename T>
std::string ListText(const std::vector<T>& items, std::string_view separator) {
  std::vector<std::string> parts;
  for (const T& item : items) parts.push_back(Text(item));
  return Join(parts, separator);
}

}  // namespace

void Read(std::string_view text, bool& value) {
  if (!text.empty()) throw InputError("it takes no value");
  value = true;
}

void Read(std::string_view text, int& value) { value = Number<int>(text, "a whole number"); }

void Read(std::string_view text, uint64_t& value) {
  value = Number<uint64_t>(text, "a whole number of 0 or more");
}

void Read(std::string_view text, float& value) {
  value = Number<float>(text, "a number");
  if (!std::isfinite(value) || std::signbit(value)) {
    throw InputError("it must be finite and not negative");
  }
}

void Read(std::string_view text, std::string& value) {
  if (text.empty()) throw InputError("it needs a value");
  value = text;
}

void Read(std::string_view text, Dimension& value) {
  value.unknown = text.starts_with('?');
  if (value.unknown) text.remove_prefix(1);
  value.size = value.unknown && text.empty() ? 1 : Number<int>(text, "a size");
  if (value.size < 0) throw InputError("a size cannot be negative; an unknown one is written ?");
}

void Read(std::string_view text, Dimensions& value) {
  if (text == "scalar" || text == "[]") return value.clear();
  // As `inspect` prints shapes.
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  ReadList(text, "x,", value);
}

void Read(std::string_view text, std::vector<CallKind>& value) {
  value.clear();
  for (const std::string_view part : Split(text, ",", /*keep_empty=*/true)) {
    const size_t star = part.find('*');
    const int count = star == part.npos ? 1 : Number<int>(part.substr(star + 1), "a count");
    if (count < 1 || count > kMaxCalls - std::ssize(value))
      throw InputError(fmt::format("there must be 1 to {} calls", kMaxCalls));
    CallKind kind = {};
    Read(part.substr(0, star), kind);
    value.insert(value.end(), count, kind);
  }
}

std::string Text(float value) { return fmt::format("{}", value); }

std::string Text(Dimension value) {
  if (!value.unknown) return Text(value.size);
  return value.size == 1 ? "?" : "?" + Text(value.size);
}

std::string Text(const Dimensions& value) {
  return value.empty() ? "scalar" : ListText(value, "x");
}

std::string Text(const std::vector<CallKind>& value) {
  // Stored reports name the cases of release 0.1.0, which had this many at most, without counts.
  constexpr size_t kMaxSpelledOut = 64;
  if (value.size() <= kMaxSpelledOut) return ListText(value, ",");
  std::vector<std::string> runs;
  for (auto first = value.begin(); first != value.end();) {
    const auto end = std::find_if(first, value.end(), [&](CallKind k) { return k != *first; });
    runs.push_back(Text(*first) + (end - first > 1 ? fmt::format("*{}", end - first) : ""));
    first = end;
  }
  return Join(runs, ",");
}

}  // namespace lockstep::spelling
