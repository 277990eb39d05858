#include "conformance/targets/registry.h"

#include <cpuid.h>
#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <filesystem>

#include "conformance/folder/files_target.h"
#include "conformance/targets/built_in.h"
#include "conformance/targets/python_environment.h"
#include "conformance/targets/runtimes.h"
#include "conformance/targets/worker_target.h"
#include "models/base/digest.h"
#include "models/base/error.h"
#include "models/base/files.h"
#include "models/base/text.h"
#include "models/ops/size_limits.h"

namespace lockstep {
namespace {

constexpr double kPythonStartSeconds = 120;  // importing a large runtime from a cold disk

std::string InShare(const TargetOptions& options, std::string_view folder, std::string_view file) {
  return fmt::format("{}/{}/{}", options.share, folder, file);
}

std::string HostCpu() {
  unsigned words[13] = {};
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* const part = &words[4 * leaf];
    __get_cpuid(0x80000002 + leaf, &part[0], &part[1], &part[2], &part[3]);
  }
  std::string brand = reinterpret_cast<const char*>(words);
  brand.erase(brand.find_last_not_of(' ') + 1);
  return Printable(brand);
}

Launch BuiltInLaunch(const BuiltInTarget& target, const TargetOptions& options) {
  const std::string worker = InShare(options, "workers", target.name);
  Launch launch = {.command = {{worker}},
                   .emulated = target.IsEmulated(),
                   .identity = {{"sha256", Sha256OfFile(worker)}, {"cpu", HostCpu()}}};
  if (launch.emulated) {
    const optimized::InstructionSet& set = *target.needs;
    launch.command = {{set.emulator, "-cpu", set.emulated_cpu, worker}};
    launch.identity["cpu"] = fmt::format("{} -cpu {}", set.emulator, set.emulated_cpu);
  }
  return launch;
}

Launch LibraryLaunch(const std::string& library, const TargetOptions& options) {
  const Bytes file = ReadFile(library, kMaxFileBytes);
  // The loader's own word for another processor's library is "No such file or directory".
  Elf64_Ehdr header = {};
  if (file.size() >= sizeof header) std::memcpy(&header, file.data(), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    throw InputError(fmt::format("{} is not a shared library", Printable(library)));
  }
  if (header.e_machine != EM_X86_64) {
    throw InputError(fmt::format(
        "{} is built for another processor. Link the port into a worker, and start that with "
        "exec:COMMAND (see docs/porting.md).",
        Printable(library)));
  }
  // A bare file name would send the loader to the system's folders.
  return {.command = {{InShare(options, "workers", "library_worker"),
                       std::filesystem::absolute(library)}},
          .identity = {{"sha256", Sha256(file)}, {"cpu", HostCpu()}}};
}

Launch FaultLaunch(const std::string& fault, const TargetOptions& options) {
  const std::string worker = InShare(options, "workers", "fault_worker");
  return {.command = {{worker, fault}},
          .identity = {{"sha256", Sha256OfFile(worker)}, {"cpu", HostCpu()}}};
}

Launch CommandLaunch(const std::string& command, const TargetOptions& /*options*/) {
  return {.command = {{"/bin/sh", "-c", command}},
          .emulated = command.find("qemu-") != std::string::npos,
          .identity = {{"command", Printable(command)}}};
}

Launch AdapterLaunch(const std::string& adapter, const TargetOptions& options) {
  return {.command = {{UserPython(), "-B", InShare(options, "adapters", "worker.py"), adapter}},
          .start_seconds = kPythonStartSeconds,
          .identity = {{"sha256", Sha256OfFile(adapter)}, {"cpu", HostCpu()}}};
}

Launch RuntimeLaunch(const Runtime& runtime, const TargetOptions& options) {
  Launch launch = AdapterLaunch(InShare(options, "adapters", runtime.adapter), options);
  std::vector<std::string>& arguments = launch.command.arguments;
  arguments[0] = PrivatePython(InShare(options, "adapters", runtime.requirements));
  arguments.insert(arguments.begin() + 1, "-I");  // so that PYTHONPATH cannot replace the pins
  // NumPy's threads would never be used, and slow each restart after a crash.
  launch.command.environment.emplace_back("OPENBLAS_NUM_THREADS=1");
  if (!runtime.variable.empty()) launch.command.environment.emplace_back(runtime.variable);
  if (!runtime.waivers.empty()) launch.waivers = InShare(options, "waivers", runtime.waivers);
  launch.profile = runtime.profile;
  launch.format = runtime.format;
  return launch;
}

struct Launcher {
  std::string_view prefix, argument, summary;
  Launch (*launch)(const std::string& argument, const TargetOptions& options);
};

constexpr Launcher kLaunchers[] = {
    {"port:", "LIBRARY", "a shared library that implements lockstep_port.h", LibraryLaunch},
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

}  // namespace

std::unique_ptr<Target> OpenTarget(const std::string& name, const TargetOptions& options) {
  if (name.starts_with(kFilesPrefix)) {
    if (options.reentrant) throw InputError("--reentrant is for ports, and files: is none");
    return OpenFilesTarget(name.substr(kFilesPrefix.size()));
  }
  Launch launch = LaunchOf(name, options);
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
    const bool installed = IsInstalled(InShare(options, "adapters", runtime.requirements));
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
