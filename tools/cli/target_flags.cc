#include "tools/cli/target_flags.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/parallel.h"
#include "base/redaction.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/cases/suites/suite.h"
#include "conformance/folder/files_target.h"
#include "conformance/report/report.h"
#include "conformance/targets/vector_lengths.h"

namespace lockstep {
namespace {

constexpr char kResetFlag[] = "--reset-command=";

bool HasPrefix(const std::string& name) {
  const size_t colon = name.find(':');
  return colon != name.npos && name.find_first_of("./#") > colon;
}

}  // namespace

std::vector<Flag> TargetFlags::With(std::vector<Flag> own) {
  own.insert(
      own.end(),
      {{"--target", &names, "T", "What to check; see `targets` (default: the optimized kernels)"},
       {"--profile", &terms.profile, "NAME|FILE", "The arithmetic (default: each target's own)"},
       {"--waivers", &terms.waivers, "FILE|NAME|none",
        "More waivers, such as litert; none drops the target's own"},
       {"--delegate", &delegate.library, "LIBRARY",
        "An external delegate, for a tflite: or litert target", /*required=*/false,
        /*never_empty=*/true},
       {"--delegate-option", &delegate.options, "KEY=VALUE", "An option for the delegate"},
       {"--delegate-scope", &delegate.scope, "SELECTION", "What the delegate must take"},
       {"--reset-command", &reset_command, "COMMAND", "Resets the board of a serial: target"},
       {"--reentrant", &reentrant, "",
        "Also run two of a port's operators at once, on two threads"},
       {"--vector-bits", &vector_bits, "N",
        "The lengths of SVE or RISC-V vectors (default: the shortest and the longest)"},
       {"--jobs", &jobs, "N", "Cases at a time (default: one per processor)"},
       {"--timeout", &timeout, "SECONDS",
        "The time limit for one case (default: 60, and more for a large case)"}});
  return own;
}

std::vector<std::string> TargetFlags::TakePaths(const Environment& environment) {
  const std::vector<ListedTarget> named = ListTargets({.share = environment.share});
  std::vector<std::string> paths;
  const auto take = [&](std::vector<std::string>& values, const auto& is_path) {
    std::vector<std::string> kept;
    for (const std::string& value : values) {
      (!kept.empty() && is_path(value) ? paths : kept).push_back(value);
    }
    values = kept;
  };
  take(names, [&](const std::string& name) {
    const bool known =
        HasPrefix(name) || std::ranges::count(named, Folded(name), &ListedTarget::name);
    return !known && (name.find_first_of("./") != name.npos || std::filesystem::exists(name));
  });
  take(terms.waivers, [](const std::string& name) {
    return LooksLikeModel(name) || std::filesystem::is_directory(name);
  });
  take(delegate.options, [](const std::string& text) { return text.find('=') == text.npos; });
  take(vector_bits,
       [](const std::string& text) { return text.find_first_not_of("0123456789,") != text.npos; });
  return paths;
}

int TargetFlags::SuiteVersion() const {
  int version = kLatestSuiteVersion;
  for (const std::string& name : names)
    version = std::min(version, SuiteVersionOfTarget(name).value_or(version));
  return version;
}

void TargetFlags::RequireSuiteFor(const std::string& suite) const {
  if (reentrant && !suite.empty() && SuiteId::Parse(suite).version == 1)
    throw InputError(fmt::format("--reentrant needs a suite of version 2 or later, not {}", suite));
}

TargetPool TargetFlags::Open(const Environment& environment) const {
  if (timeout != kNotGiven && !(timeout > 0 && timeout <= 1e6)) {
    throw InputError("--timeout must be above 0 and at most 1000000 seconds");
  }
  delegate.Validate();
  std::vector<std::string> separate;
  for (const std::string& name : names) {
    if (HasPrefix(name) || name.empty()) {
      separate.push_back(name);
    } else {
      for (const std::string_view part : Split(name, ",", /*keep_empty=*/true)) {
        separate.push_back(HasPrefix(std::string(part)) ? std::string(part) : Folded(part));
      }
    }
  }
  if (names.empty()) separate = DefaultTargets().names;
  if (separate.empty()) throw InputError("no target can run here:\n" + Join(LeftOut(), "\n"));
  return {separate,
          terms,
          {.share = environment.share,
           .timeout_seconds = timeout == kNotGiven ? std::nullopt : std::optional(timeout),
           .reentrant = reentrant,
           .delegate = delegate,
           .reset_command = reset_command,
           .vector_lengths = ParseVectorLengths(vector_bits)},
          JobCount(jobs)};
}

TargetPool TargetFlags::OpenOne(const Environment& environment, std::string_view command) const {
  if (names.size() != 1 || (!HasPrefix(names[0]) && names[0].find(',') != std::string::npos))
    throw InputError(fmt::format("{} takes one --target", command));
  return Open(environment);
}

std::vector<std::string> TargetFlags::LeftOut() const {
  return names.empty() ? DefaultTargets().left_out : std::vector<std::string>();
}

std::vector<std::string> TargetFlags::ReplayArguments() const {
  TargetFlags redacted = *this;
  redacted.reset_command = RedactedCommand(reset_command).text();
  return redacted.TypedArguments();
}

std::function<std::string(std::string)> TargetFlags::ForTerminal(const TargetPool& pool) const {
  struct stat status;
  if (fstat(STDOUT_FILENO, &status) != 0 || S_ISREG(status.st_mode)) return std::identity();
  return [&](std::string text) {
    const auto reveal = [&](const char* before, const std::string& shown,
                            const std::string& typed) {
      text = Replaced(text, before + ShellQuote(shown), before + ShellQuote(typed));
    };
    for (const TargetRecord& target : pool.records())
      reveal("--target ", target.info.name, target.info.typed_name());
    reveal(" ", kResetFlag + RedactedCommand(reset_command).text(), kResetFlag + reset_command);
    return text;
  };
}

std::vector<std::string> TargetFlags::TypedArguments() const {
  std::vector<std::string> arguments;
  if (!terms.profile.empty()) arguments = {"--profile", terms.profile};
  for (const std::string& file : terms.waivers)
    arguments.insert(arguments.end(), {"--waivers", file});
  std::ranges::copy(delegate.Arguments(), std::back_inserter(arguments));
  if (!reset_command.empty()) arguments.push_back(kResetFlag + reset_command);
  for (const std::string& bits : vector_bits) arguments.push_back(kVectorBitsFlag + bits);
  if (reentrant) arguments.emplace_back("--reentrant");
  if (timeout != kNotGiven) {
    arguments.insert(arguments.end(), {"--timeout", fmt::format("{}", timeout)});
  }
  return arguments;
}

}  // namespace lockstep
