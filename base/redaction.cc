#include "base/redaction.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.h"
#include "base/words.h"

namespace lockstep {
namespace {

constexpr size_t kLeastScrubbed = 6;

bool IsOneOf(char letter, std::string_view letters) { return letters.find(letter) != letters.npos; }
bool IsNameLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_';
}

// Follows a shell's quoting, a letter at a time.
class Quoting {
 public:
  // Returns whether the letter stands for itself, and is no quote or backslash.
  bool Take(char letter) {
    if (std::exchange(escaped_, false)) return true;
    if (letter == quote()) {
      closers_.pop_back();
      return false;
    }
    if (quote() == '\'') return true;
    escaped_ = letter == '\\';
    const bool opens = IsOneOf(letter, quote() == '"' ? "`" : "`\"'");
    if (opens) closers_ += letter;
    if (previous_ == '$' && IsOneOf(letter, "({")) closers_ += letter == '(' ? ')' : '}';
    previous_ = letter;
    return !escaped_ && !opens;
  }

  bool EndsWord(char letter) const {
    return closers_.empty() && !escaped_ && IsOneOf(letter, " \t\n;&|<>)");
  }
  // What would close all that is open.
  std::string Closers() const { return {closers_.rbegin(), closers_.rend()}; }

 private:
  char quote() const { return closers_.empty() ? '\0' : closers_.back(); }

  std::string closers_;
  char previous_ = 0;
  bool escaped_ = false;
};

// The variable's name that the text ends with, or nothing.
std::string LastName(std::string_view text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), IsNameLetter).base();
  const std::string name(start, text.end());
  return name.substr(std::min(name.find_first_not_of("0123456789"), name.size()));
}

std::string WithoutFolder(std::string_view word) {
  const size_t last_slash = word.rfind('/');
  if (last_slash == word.npos || word == "/" || word.find("://") != word.npos)
    return std::string(word);
  const std::string name(word.substr(last_slash + 1));
  // Before the path there may be a flag or a prefix, as in -I/usr and port:../x.so.
  const std::string_view before = word.substr(0, word.find('/'));
  const std::string prefix(before.substr(0, before.find_last_not_of(".~") + 1));
  if (prefix.empty() || prefix.starts_with('-') || prefix.ends_with(':')) return prefix + name;
  return fnmatch("*.[a-z]*", name.c_str(), 0) == 0 ? name : std::string(word);
}

}  // namespace

RedactedCommand::RedactedCommand(std::string_view command) {
  Quoting quoting;
  for (size_t at = 0; at < command.size();) {
    const std::string name = command[at] == '=' ? LastName(text_) : "";
    quoting.Take(command[at]);
    text_ += command[at++];
    if (name.empty() || at == command.size() || quoting.EndsWord(command[at])) continue;
    text_ += fmt::format(R"({}"${{{}?}}")", quoting.Closers(), name);
    std::string value;
    for (; at < command.size() && !quoting.EndsWord(command[at]); ++at) {
      if (quoting.Take(command[at])) value += command[at];
    }
    secrets_.push_back({name, value});
    // In a quoted command, as for ssh, the real values end at spaces.
    for (const std::string assignments = name + '=' + value;
         const std::string_view word : Split(assignments, kWhitespace)) {
      if (const size_t sign = word.rfind('='); sign != word.npos)
        secrets_.push_back({LastName(word.substr(0, sign)), std::string(word.substr(sign + 1))});
    }
  }
  std::erase_if(secrets_, [](const Secret& secret) {
    return secret.value.size() < kLeastScrubbed || secret.value.starts_with("${");
  });
  text_ = Scrubbed(text_);
}

std::string RedactedCommand::Scrubbed(std::string printed) const {
  for (const auto& [name, value] : secrets_) printed = Replaced(printed, value, "${" + name + "}");
  return printed;
}

std::string WithoutFolders(std::string_view text) {
  constexpr std::string_view kAround = " \t\r\n\"'`()[]<>=,;";
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of(kAround, at), text.size());
    const std::string_view word = text.substr(at, end - at);
    result += WithoutFolder(word);
    result += text.substr(end, 1);
    at = end + 1;
  }
  return result;
}

}  // namespace lockstep
