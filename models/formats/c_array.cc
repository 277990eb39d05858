#include "models/formats/c_array.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "models/formats/tflite_file.h"

namespace lockstep {
namespace {

constexpr size_t kIdentifiedBytes = 8;  // up to the end of the identifier
constexpr char kNoModel[] = "not a .tflite or .circle model";

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool IsWordLetter(char letter) {
  return std::isalnum(static_cast<uint8_t>(letter)) || letter == '_';
}

// Words, numbers, literals with their quotes, and single other characters. Comments and directives
// are passed over, but for the text of a #define, which is given as if it stood between semicolons.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view Next() {
    while (!rest_.empty()) {
      const char first = rest_[0];
      if (first == '\n' || first == '\r') {
        Take(1);
        if (std::exchange(defining_, false)) return ";";
      } else if (first == ' ' || first == '\t') {
        Take(1);
      } else if (first == '\\') {
        Take(rest_.starts_with("\\\r\n") ? 3 : 2);
      } else if (rest_.starts_with("/*")) {
        Take(std::min(rest_.find("*/", 2), rest_.size()) + 2);
      } else if (first == '#' || rest_.starts_with("//")) {
        Take(rest_.find_first_not_of(" \t", 1));
        if (first == '#' && rest_.starts_with("define")) {
          defining_ = true;
          return ";";
        }
        Take(rest_.find_first_of("\r\n"));
      } else {
        return Take(Length());
      }
    }
    return {};
  }

 private:
  size_t Length() const {
    const char first = rest_[0];
    size_t end = 1;
    if (first == '"' || first == '\'') {
      // One that is not closed ends with its line.
      while (end < rest_.size() && rest_[end] != '\n' && rest_[end] != first)
        end += rest_[end] != '\\' ? 1 : rest_.substr(end).starts_with("\\\r\n") ? 3 : 2;
      return end + (end < rest_.size() && rest_[end] == first);
    }
    if (!IsWordLetter(first) && first != '-') return 1;
    const std::string_view inner = IsDigit(first) ? "'." : "";  // as in 1'000 and 0.5
    while (end < rest_.size() && (IsWordLetter(rest_[end]) || inner.find(rest_[end]) != inner.npos))
      ++end;
    return end;
  }

  std::string_view Take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  bool defining_ = false;
};

// Takes the digits at the start of the text. Empty if there are none, or they are past 255.
std::optional<uint8_t> TakeDigits(std::string_view& text, int base, size_t most = SIZE_MAX) {
  uint8_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + std::min(most, text.size()), value, base);
  text.remove_prefix(end - text.data());
  return error == std::errc() ? std::optional(value) : std::nullopt;
}

std::optional<uint8_t> ByteOfNumber(std::string_view text) {
  const bool negative = text[0] == '-';
  text.remove_prefix(negative);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  const std::optional<uint8_t> value = TakeDigits(text, hex ? 16 : text.starts_with('0') ? 8 : 10);
  if (!value || text.find_first_not_of("uUlL") != text.npos || (negative && *value > 128))
    return std::nullopt;
  return static_cast<uint8_t>(negative ? -*value : *value);
}

// Takes one character of a literal, which may be an escape.
std::optional<uint8_t> TakeCharacter(std::string_view& text) {
  constexpr std::string_view kEscapes = "abfnrtv\\'\"?", kMeanings = "\a\b\f\n\r\t\v\\'\"?";
  const auto take = [&] { return std::exchange(text, text.substr(1))[0]; };
  if (const char first = take(); first != '\\' || text.empty()) return first;
  if (IsDigit(text[0])) return TakeDigits(text, 8, 3);
  const char letter = take();
  if (letter == 'x') return TakeDigits(text, 16);
  if (const size_t escape = kEscapes.find(letter); escape != kEscapes.npos)
    return kMeanings[escape];
  return std::nullopt;
}

// Elements with commas between them, or string literals with nothing between them.
struct List {
  // Only a model's bytes are kept, since another array may be vast.
  void Add(std::optional<uint8_t> byte, std::string_view text) {
    if (size++ == 0) start = text;
    if (!byte) Blame(text);
    if (size <= kIdentifiedBytes || is_model) bytes.push_back(byte.value_or(0));
    if (size == kIdentifiedBytes) is_model = HasModelIdentifier(bytes);
  }

  void AddCharacters(std::string_view literal) {
    for (std::string_view rest = Inside(literal); !rest.empty();) {
      if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
        rest.remove_prefix(rest.find('\n') + 1);
        continue;
      }
      const std::string_view from = rest;
      const std::optional<uint8_t> byte = TakeCharacter(rest);
      Add(byte, from.substr(0, from.size() - rest.size()));
    }
  }

  void Blame(std::string_view text) {
    if (size > 0 && flaw.empty()) flaw = text;
  }

  static std::string_view Inside(std::string_view literal) {
    return literal.substr(
        1, literal.size() - 1 - (literal.size() > 1 && literal.back() == literal[0]));
  }

  Bytes bytes;
  size_t size = 0;
  bool is_model = false;
  std::string_view start, flaw;  // in the file's text
};

class Source {
 public:
  explicit Source(std::string_view text) : text_(text) {}

  Bytes Model() && {
    Tokens tokens(text_);
    for (std::string_view token = tokens.Next(); !token.empty(); token = tokens.Next()) {
      if ((token[0] == '"') != previous_.starts_with('"')) End();
      Read(token);
      previous_ = token;
    }
    End();
    if (model_) return std::move(*model_);
    if (longest_.size < kIdentifiedBytes) {
      throw InputError(fmt::format(
          "{}: it is text, and defines no array of bytes. If it only declares or includes the "
          "model, give the file that holds the bytes",
          kNoModel));
    }
    if (!longest_.flaw.empty()) throw InputError(fmt::format("{}: {}", kNoModel, Flaw(longest_)));
    throw InputError(fmt::format(
        "{}: its longest array, of {} bytes on line {}, has neither TFL3 nor CIR0 in bytes 4 to 7",
        kNoModel, longest_.size, LineOf(longest_.start)));
  }

 private:
  // Around its number an element may have any cast: (char)1, static_cast<char>(1) or std::byte{1}.
  void Read(std::string_view token) {
    const char first = token[0];
    if (first == '"') {
      list_.AddCharacters(token);
    } else if (IsDigit(first) || first == '\'' || (first == '-' && token.size() > 1)) {
      if (has_number_) list_.is_model ? list_.Blame(token) : End();
      std::string_view inside = List::Inside(token);
      std::optional<uint8_t> byte = ByteOfNumber(token);
      if (first == '\'' && !inside.empty()) byte = TakeCharacter(inside);
      list_.Add(first != '\'' || inside.empty() ? byte : std::nullopt, token);
      has_number_ = true;
    } else if (first == ',') {
      if (!has_number_) list_.Blame(previous_);
      has_number_ = in_braces_ = false;
    } else if (first == '{' && !previous_.empty() && IsWordLetter(previous_[0])) {
      in_braces_ = true;
    } else if (first == '}' && in_braces_) {
      in_braces_ = false;
    } else if (std::string_view("{}[]=;").find(first) != std::string_view::npos) {
      End();
    } else if (!IsWordLetter(first) &&
               std::string_view("()<>:").find(first) == std::string_view::npos) {
      list_.Blame(token);
    }
  }

  void End() {
    has_number_ = false;
    List list = std::exchange(list_, {});
    if (list.is_model) {
      if (!list.flaw.empty()) throw InputError(Flaw(list));
      if (model_)
        throw InputError("it holds several models as C arrays; give each a file of its own");
      model_ = std::move(list.bytes);
    } else if (list.size > longest_.size) {
      longest_ = std::move(list);
    }
  }

  int64_t LineOf(std::string_view part) const {
    return 1 + std::count(text_.data(), part.data(), '\n');
  }

  std::string Flaw(const List& list) const {
    return fmt::format(
        "line {} has '{}', but a model's array must hold one byte in each element, with commas "
        "between them",
        LineOf(list.flaw), Printable(list.flaw.substr(0, 40)));
  }

  const std::string_view text_;
  std::string_view previous_;
  List list_, longest_;
  bool has_number_ = false, in_braces_ = false;  // of the element in hand
  std::optional<Bytes> model_;
};

// By its byte order mark, or by the zero beside each of its first characters.
bool IsWideText(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return true;
  for (size_t at = 0; at < kIdentifiedBytes; at += 2) {
    if ((text[at] == 0) == (text[at + 1] == 0) || (text[at] == 0) != (text[0] == 0)) return false;
  }
  return true;
}

}  // namespace

std::optional<Bytes> ModelInCArray(std::span<const uint8_t> file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  if (file.size() < kIdentifiedBytes || HasModelIdentifier(file)) return std::nullopt;
  if (IsWideText(text)) {
    throw InputError(
        "it is text in UTF-16 or UTF-32, as PowerShell's > writes it; save it as UTF-8");
  }
  if (text.substr(0, 4096).find('\0') != text.npos) return std::nullopt;
  return Source(text).Model();
}

}  // namespace lockstep
