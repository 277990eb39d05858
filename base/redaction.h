// Keeping what is private to a user's machine out of the files that Lockstep writes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

// A shell command without the value of any NAME=value, which may be a password.
class RedactedCommand {
 public:
  explicit RedactedCommand(std::string_view command);

  // With "${NAME?}" for each value, so it runs where NAME is set, and fails where it is not. A
  // value reaches to the end of the shell's word, even if that is a quoted command.
  const std::string& text() const { return text_; }
  // What the command printed, with ${NAME} for each value that is long enough to tell from chance.
  std::string Scrubbed(std::string printed) const;

 private:
  struct Secret {
    std::string name, value;
  };

  std::string text_;
  std::vector<Secret> secrets_;
};

// With only the last name of each path that starts from /, ~ or a dot, or has an extension.
std::string WithoutFolders(std::string_view text);

}  // namespace lockstep
