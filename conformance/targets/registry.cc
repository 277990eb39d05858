#include "conformance/targets/registry.h"

#include <fmt/core.h>

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/folder/files_target.h"
#include "conformance/judge/target_record.h"
#include "conformance/targets/devices.h"
#include "conformance/targets/litert_build.h"
#include "conformance/targets/redacted_target.h"
#include "conformance/targets/sanitizers.h"
#include "conformance/targets/vector_lengths.h"

namespace lockstep {
namespace {

struct Launcher {
  std::string_view prefix, argument, summary;
  // One of these.
  Launch (*launch)(const std::string& argument, const TargetOptions& options);
  std::unique_ptr<Target> (*open_device)(const std::string& name, const std::string& argument,
                                         const TargetOptions& options);
};

constexpr Launcher kLaunchers[] = {
    {"port:", "LIBRARY", "a shared library that implements lockstep_port.h", PortLaunch},
    {"tflite:", "LIBRARY", "a shared library with the TFLite C API", TfliteLaunch},
    {"litert:", "PYTHON", "the LiteRT or TFLite wheel of that interpreter", WheelLaunch},
    {"litert-npu:", "FOLDER", "an NPU's compiler plugin and dispatch library, in LiteRT",
     NpuLaunch},
    {kExecPrefix, "COMMAND", "any command that starts a worker or simulates a board",
     CommandLaunch},
    {"firmware:", "FILE.elf", "what `firmware` has built, under qemu-system", nullptr,
     OpenFirmware},
    {"serial:", "DEVICE[@BAUD]", "a board with the runner, on a serial line", nullptr, OpenSerial},
    {"python:", "FILE", "your own Python adapter", AdapterLaunch},
    {"fault:", "NAME", "a kernel with a planted bug; see `selftest --list`", FaultLaunch},
};

Launch NamedLaunch(const std::string& name, const TargetOptions& options) {
  const std::string lower = Folded(name);
  std::string known;
  for (const BuiltInTarget& target : BuiltInTargets()) {
    if (lower == target.name) return BuiltInLaunch(target, options);
    known += fmt::format("{}, ", target.name);
  }
  for (const Runtime& runtime : kRuntimes) {
    if (lower == runtime.name) return RuntimeLaunch(runtime, options);
    known += fmt::format("{}, ", runtime.name);
  }
  for (const Launcher& launcher : kLaunchers)
    known += fmt::format("{}{}, ", launcher.prefix, launcher.argument);
  known += fmt::format("{}DIR", kFilesPrefix);
  throw InputError(fmt::format("unknown target {}; the targets are {}", ShellQuote(name), known));
}

// Null for a target with a name of its own.
const Launcher* LauncherOf(const std::string& name) {
  const std::string lower = Folded(name);
  for (const Launcher& launcher : kLaunchers) {
    if (lower == launcher.prefix)
      throw InputError(fmt::format("{} needs a {} after it", launcher.prefix, launcher.argument));
    if (lower.starts_with(launcher.prefix)) return &launcher;
  }
  return nullptr;
}

InputError TakesNoDelegate(const std::string& name) {
  return InputError(fmt::format(
      "--delegate is for tflite:LIBRARY, litert:PYTHON and LiteRT's CPU targets, not for {}{}",
      ShellQuote(name),
      name.starts_with(kExecPrefix) ? ". Give the flag to the worker instead." : ""));
}

void RequirePlainOptions(const std::string& name, const TargetOptions& options) {
  if (options.reentrant)
    throw InputError(
        fmt::format("--reentrant is for ports on Linux, and {} is none", ShellQuote(name)));
  if (!options.delegate.library.empty()) throw TakesNoDelegate(name);
}

std::unique_ptr<Target> Open(const std::string& name, const TargetOptions& options) {
  const Launcher* const launcher = LauncherOf(name);
  const std::string argument = name.substr(name.find(':') + 1);
  if (!options.reset_command.empty() && !(launcher && launcher->open_device == OpenSerial))
    throw InputError("--reset-command is for serial:, not for " + ShellQuote(name));
  if (name.starts_with(kFilesPrefix)) {
    RequirePlainOptions(name, options);
    return OpenFilesTarget(argument);
  }
  if (launcher && launcher->open_device) {
    RequirePlainOptions(name, options);
    return launcher->open_device(name, argument, options);
  }
  Launch launch = launcher ? launcher->launch(argument, options) : NamedLaunch(name, options);
  if (launcher && launcher->launch != FaultLaunch) SetSanitizerOptions(launch.command);
  if (!options.delegate.library.empty() && !launch.has_delegate) throw TakesNoDelegate(name);
  launch.complete = [share = options.share](TargetInfo& info) { SetTermsOfBuild(info, share); };
  if (options.reentrant) launch.identity[kReentrantKey] = kAskedFor;
  try {
    return StartWorker(name, launch, options.timeout_seconds, options.stop);
  } catch (const IsRunner&) {
    RequirePlainOptions(name, options);
    return OpenSimulator(name, launch, options);
  }
}

}  // namespace

std::unique_ptr<Target> OpenTarget(const std::string& name, const TargetOptions& options) {
  const Launcher* const launcher = LauncherOf(name);
  if (launcher && (launcher->launch == PortLaunch || launcher->open_device == OpenFirmware)) {
    return OpenAtVectorLengths(options.vector_lengths, [name, options](int bits) {
      TargetOptions at_length = options;
      at_length.vector_bits = bits;
      return Open(name, at_length);
    });
  }
  if (!options.vector_lengths.empty()) throw TakesNoVectorBits(RedactedName(name));
  const auto open = [&] { return Open(name, options); };
  return RedactedName(name) == name ? open() : OpenRedacted(name, open);
}

DefaultTargets::DefaultTargets() {
  std::map<std::string, std::vector<std::string>> by_lack;
  for (const optimized::InstructionSet& set : optimized::kInstructionSets) {
    const std::string lack = BuiltInTarget{.needs = &set}.Lack();
    (lack.empty() ? names : by_lack[lack]).emplace_back(set.name);
  }
  for (const auto& [lack, targets] : by_lack)
    left_out.push_back(fmt::format("{}, since {}", Join(targets, ", "), lack));
}

std::vector<ListedTarget> ListTargets(const TargetOptions& options) {
  std::vector<ListedTarget> targets;
  for (const BuiltInTarget& target : BuiltInTargets()) {
    const char* const how = target.Lack().empty() ? "under" : "needs";
    targets.emplace_back(
        std::string(target.name), target.summary,
        target.IsEmulated() ? fmt::format("{} {}", how, target.needs->emulator) : "natively");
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
