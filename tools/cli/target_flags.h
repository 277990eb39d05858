// The flags of every command that runs targets.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conformance/run/target_pool.h"
#include "tools/cli/command.h"

namespace lockstep {

struct TargetFlags {
  static constexpr double kNotGiven = -1;  // which the command line refuses

  std::vector<std::string> names;
  Terms terms;
  DelegateChoice delegate;
  std::vector<std::string> vector_bits;
  std::string reset_command;
  bool reentrant = false;
  int jobs = 0;
  double timeout = kNotGiven;

  // --target, --profile, --waivers and the like, after `own`.
  std::vector<Flag> With(std::vector<Flag> own);

  // --target takes several values, so it swallows the paths that follow it. This gives them back.
  std::vector<std::string> TakePaths(const Environment& environment);

  // What a suite that is named without a version means: the latest, or that of a files: target.
  int SuiteVersion() const;

  // Throws InputError if the suite cannot do what the flags ask.
  void RequireSuiteFor(const std::string& suite) const;
  // Without --target, the optimized kernels that can run here.
  TargetPool Open(const Environment& environment) const;
  // For a command that takes exactly one target.
  TargetPool OpenOne(const Environment& environment, std::string_view command) const;
  // What Open leaves out.
  std::vector<std::string> LeftOut() const;
  // Those of the flags that a replay needs too, as they were given, and as a file may hold them.
  std::vector<std::string> TypedArguments() const;
  std::vector<std::string> ReplayArguments() const;
  // Gives the replay commands in a text their values back, unless stdout is a file.
  std::function<std::string(std::string)> ForTerminal(const TargetPool& pool) const;
};

}  // namespace lockstep
