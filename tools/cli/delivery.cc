#include "tools/cli/delivery.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "models/base/error.h"
#include "models/base/files.h"
#include "models/base/text.h"
#include "tools/cli/command.h"

namespace lockstep {
namespace {

// An earlier report may say that all is well. Renaming needs no space, and loses nothing.
std::string SetAside(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return "";
  std::filesystem::rename(path, path + ".stale", error);
  return error ? "; what it holds is from an earlier run"
               : "; the earlier one is now " + path + ".stale";
}

}  // namespace

int Deliver(int exit_code, const std::vector<ReportFile>& files, const std::string& text) {
  std::vector<std::string> errors;
  for (const auto& [path, make] : files) {
    try {
      if (!path.empty()) WriteFile(path, make());
    } catch (const InputError& error) {
      errors.push_back(error.what() + (exit_code == kExitOk ? "" : SetAside(path)));
    }
  }
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    errors.push_back(fmt::format("cannot write the standard output: {}", strerror(errno)));
  }
  for (const std::string& error : errors) Say("lockstep: " + error);
  return exit_code == kExitOk && !errors.empty() ? kExitBadInput : exit_code;
}

}  // namespace lockstep
