#include "conformance/targets/registry.h"

#include <fmt/core.h>

#include <cctype>

#include "conformance/folder/files_target.h"
#include "conformance/targets/litert_build.h"
#include "models/base/error.h"
#include "models/base/text.h"

namespace lockstep {
namespace {

struct Launcher {
  std::string_view prefix, argument, summary;
  Launch (*launch)(const std::string& argument, const TargetOptions& options);
};

constexpr Launcher kLaunchers[] = {
    {"port:", "LIBRARY", "a shared library that implements lockstep_port.h", PortLaunch},
    {"tflite:", "LIBRARY", "a shared library with the TFLite C API", TfliteLaunch},
    {"litert:", "PYTHON", "the LiteRT or TFLite wheel of that interpreter", WheelLaunch},
    {"exec:", "COMMAND", "any command that starts a worker: qemu, ssh, adb", CommandLaunch},
    {"python:", "FILE", "your own Python adapter", AdapterLaunch},
    {"fault:", "NAME", "a kernel with a planted bug; see `selftest --list`", FaultLaunch},
};

Launch LaunchOf(const std::string& name, const TargetOptions& options) {
  std::string lower = name;
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  std::string known;
  for (const BuiltInTarget& target : BuiltInTargets()) {
    if (lower == target.name) return BuiltInLaunch(target, options);
    known += fmt::format("{}, ", target.name);
  }
  for (const Runtime& runtime : kRuntimes) {
    if (lower == runtime.name) return RuntimeLaunch(runtime, options);
    known += fmt::format("{}, ", runtime.name);
  }
  for (const auto& [prefix, argument, summary, launch] : kLaunchers) {
    if (lower == prefix) throw InputError(fmt::format("{} needs a {} after it", prefix, argument));
    if (lower.starts_with(prefix)) return launch(name.substr(prefix.size()), options);
    known += fmt::format("{}{}, ", prefix, argument);
  }
  known += fmt::format("{}DIR", kFilesPrefix);
  throw InputError(fmt::format("unknown target {}; the targets are {}", ShellQuote(name), known));
}

InputError TakesNoDelegate(const std::string& name) {
  return InputError(fmt::format(
      "--delegate is for tflite:LIBRARY, litert:PYTHON and LiteRT's CPU targets, not for {}{}",
      ShellQuote(name), name.starts_with("exec:") ? ". Give the flag to the worker instead." : ""));
}

}  // namespace

std::unique_ptr<Target> OpenTarget(const std::string& name, const TargetOptions& options) {
  if (name.starts_with(kFilesPrefix)) {
    if (options.reentrant) throw InputError("--reentrant is for ports, and files: is none");
    if (!options.delegate.library.empty()) throw TakesNoDelegate(name);
    return OpenFilesTarget(name.substr(kFilesPrefix.size()));
  }
  Launch launch = LaunchOf(name, options);
  if (!options.delegate.library.empty() && !launch.has_delegate) throw TakesNoDelegate(name);
  launch.complete = [share = options.share](TargetInfo& info) { SetTermsOfBuild(info, share); };
  if (options.reentrant) launch.identity[kReentrantKey] = "asked for";
  return StartWorker(name, std::move(launch), options.timeout_seconds, options.stop);
}

std::vector<std::string> DefaultTargets() {
  std::vector<std::string> names;
  for (const auto& set : optimized::kInstructionSets) names.emplace_back(set.name);
  return names;
}

std::vector<ListedTarget> ListTargets(const TargetOptions& options) {
  std::vector<ListedTarget> targets;
  for (const BuiltInTarget& target : BuiltInTargets()) {
    targets.emplace_back(
        std::string(target.name), target.summary,
        target.IsEmulated() ? fmt::format("under {}", target.needs->emulator) : "natively");
  }
  for (const Runtime& runtime : kRuntimes) {
    const bool installed = IsInstalled(runtime, options);
    targets.emplace_back(std::string(runtime.name), std::string(runtime.summary),
                         installed ? "in Python" : "installs on first use");
  }
  for (const Launcher& launcher : kLaunchers) {
    targets.emplace_back(fmt::format("{}{}", launcher.prefix, launcher.argument),
                         std::string(launcher.summary), "");
  }
  return targets;
}

}  // namespace lockstep
