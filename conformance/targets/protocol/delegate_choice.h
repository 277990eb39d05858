// The external delegate that a user has asked for, if any.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"

namespace lockstep {

struct DelegateChoice {
  std::string library;
  std::vector<std::string> options;  // KEY=VALUE
  std::string scope;                 // what it promises to take

  // Throws InputError.
  void Validate() const {
    if (library.empty() && !(options.empty() && scope.empty()))
      throw InputError("--delegate-option and --delegate-scope need --delegate");
    for (const std::string& option : options) {
      if (option.find('=') == option.npos)
        throw InputError("--delegate-option takes KEY=VALUE, not " + option);
    }
  }

  // The command line and the workers have the same flags.
  std::vector<std::string> Arguments() const {
    if (library.empty()) return {};
    std::vector<std::string> arguments = {"--delegate=" + library};
    for (const std::string& option : options) arguments.push_back("--delegate-option=" + option);
    if (!scope.empty()) arguments.push_back("--delegate-scope=" + scope);
    return arguments;
  }
};

}  // namespace lockstep
