#include "conformance/targets/launches.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/targets/host_cpu.h"
#include "conformance/targets/installation.h"
#include "conformance/targets/protocol/processor.h"
#include "conformance/targets/sanitizers.h"
#include "conformance/targets/vector_lengths.h"

namespace lockstep {
namespace {

constexpr double kPythonStartSeconds = 120;  // importing a large runtime from a cold disk
constexpr char kBuildAdapter[] = "litert_build_adapter.py";

std::string InShare(const TargetOptions& options, std::string_view folder, std::string_view file) {
  return fmt::format("{}/{}/{}", options.share, folder, file);
}

// Through the shell, so that the user sees the build and can give sudo a password.
std::string WorkerOnFirstUse(const TargetOptions& options, std::string_view name,
                             const Emulator* emulator) {
  const std::string worker = InShare(options, "workers", name);
  if (!Builder() || (std::filesystem::exists(worker) && (!emulator || emulator->Lack().empty())))
    return worker;
  const std::string command = fmt::format("{} --build-worker {} {} >&2", ShellQuote(Builder()),
                                          ShellQuote(name), emulator ? "emulated" : "");
  if (std::system(command.c_str()) != 0)
    throw InputError(fmt::format("cannot build the worker {}", name));
  return worker;
}

void Emulate(const Emulator& emulator, const std::string& cpu, Launch& launch) {
  const std::vector<std::string> words = emulator.Command(cpu);
  launch.command.arguments.insert(launch.command.arguments.begin(), words.begin(), words.end());
  launch.emulated = true;
  launch.identity["cpu"] = fmt::format("{} -cpu {}", emulator.program, Split(cpu, ",")[0]);
}

// With whatever a user's port may ask for. Real pointer authentication is slow to emulate.
std::string RichestCpu(std::string_view processor, int vector_bits) {
  if (processor == "riscv64") return "rv64" + RiscVVectorUnit(vector_bits);
  if (processor != "aarch64") return "max";
  return fmt::format("max,pauth-impdef=on,sve-default-vector-length={}", vector_bits / 8);
}

void PassDelegate(const DelegateChoice& delegate, Launch& launch) {
  for (std::string& argument : delegate.Arguments())
    launch.command.arguments.push_back(std::move(argument));
  launch.has_delegate = true;
}

// One of our adapters, in that interpreter.
Launch OwnAdapterLaunch(std::string_view adapter, const std::string& python,
                        const TargetOptions& options) {
  Launch launch = AdapterLaunch(InShare(options, "adapters", adapter), options);
  launch.command.arguments[0] = python;
  // NumPy's threads would never be used, and slow each restart after a crash.
  launch.command.environment.emplace_back("OPENBLAS_NUM_THREADS=1");
  if (adapter == kBuildAdapter) PassDelegate(options.delegate, launch);
  return launch;
}

Launch PinnedLaunch(std::string_view adapter, const Installation& python,
                    const TargetOptions& options) {
  Launch launch = OwnAdapterLaunch(adapter, python.Get(), options);
  std::vector<std::string>& arguments = launch.command.arguments;
  arguments.insert(arguments.begin() + 1, "-I");  // so that PYTHONPATH cannot replace the pins
  return launch;
}

bool IsEmulatedArm(const Runtime& runtime) {
  return runtime.needs == Runtime::kArm64 && OwnProcessor() != "aarch64";
}

// A driver that the user has named comes first, and then that of a GPU.
bool NeedsSoftwareVulkan(const Runtime& runtime) {
  std::error_code ignored;
  return runtime.needs == Runtime::kGpu && !std::getenv("VK_DRIVER_FILES") &&
         !std::getenv("VK_ICD_FILENAMES") && !std::filesystem::exists("/dev/nvidiactl", ignored) &&
         !std::filesystem::exists("/dev/dri/renderD128", ignored);
}

Installation PythonOf(const Runtime& runtime, const TargetOptions& options) {
  const std::string requirements = InShare(options, "adapters", runtime.requirements);
  if (!IsEmulatedArm(runtime)) return Installation::OfPython(requirements);
  return Installation::ByScript(InShare(options, "adapters", "install_arm64.sh"), "bin/python",
                                requirements);
}

Installation SoftwareVulkan(const TargetOptions& options) {
  return Installation::ByScript(InShare(options, "adapters", "install_lavapipe.sh"), "lib");
}

void UseSoftwareVulkan(const TargetOptions& options, Launch& launch) {
  const std::filesystem::path libraries = SoftwareVulkan(options).Get();
  launch.command.environment.push_back("LD_LIBRARY_PATH=" + libraries.string());
  launch.command.environment.push_back("VK_DRIVER_FILES=" +
                                       (libraries / "../share/vulkan/icd.d").string());
  launch.identity["gpu"] = "lavapipe, in software";
  launch.emulated = true;
}

void SayOnceThatItIsPinned(const Runtime& runtime) {
  static std::once_flag said;
  std::call_once(said, [&] {
    Say(fmt::format(
        "lockstep: note: {} is a pinned release, whatever LOCKSTEP_PYTHON has installed. For that "
        "interpreter's own wheel, use --target {}",
        runtime.name, ShellQuote("litert:" + UserPython())));
  });
}

}  // namespace

Launch BuiltInLaunch(const BuiltInTarget& target, const TargetOptions& options) {
  if (const std::string lack = target.Lack(); !lack.empty())
    throw InputError(fmt::format("target {} will not start: {}", target.name, lack));
  const Emulator* const emulator =
      target.IsEmulated() ? &EmulatorNamed(target.needs->emulator) : nullptr;
  const std::string worker = WorkerOnFirstUse(options, target.name, emulator);
  Launch launch = {.command = {{worker}},
                   .emulated = target.IsEmulated(),
                   .identity = {{"sha256", Sha256OfFile(worker)}, {"cpu", HostCpu()}}};
  if (emulator) Emulate(*emulator, target.needs->emulated_cpu, launch);
  return launch;
}

Launch PortLaunch(const std::string& library, const TargetOptions& options) {
  const std::string_view processor = ProcessorOf(library);
  Launch launch = {.command = {{InShare(options, "workers", "library_worker"), library}},
                   .identity = {{"sha256", Sha256OfFile(library)}, {"cpu", HostCpu()}}};
  if (options.vector_bits > 0 && processor != "aarch64" && processor != "riscv64")
    throw TakesNoVectorBits(library);
  if (processor == OwnProcessor() && options.vector_bits == 0) {
    PreloadSanitizers(library, launch.command);
    return launch;
  }
  const Emulator* const emulator = EmulatorOf(processor);
  if (!emulator || processor == "x86-64") {
    throw InputError(fmt::format(
        "{} is built for {}. Link the port into a worker, and start that with exec:COMMAND (see "
        "docs/targets.md).",
        Printable(library), processor));
  }
  if (NeedsAsan(library))
    throw InputError(Printable(library) + " is built with ASan, which does not run under qemu");
  launch.command.arguments[0] =
      WorkerOnFirstUse(options, fmt::format("library_worker_{}", processor), emulator);
  Emulate(*emulator, RichestCpu(processor, std::max(options.vector_bits, kShortestVector)), launch);
  return launch;
}

Launch FaultLaunch(const std::string& fault, const TargetOptions& options) {
  const std::string worker = InShare(options, "workers", "fault_worker");
  return {.command = {{worker, fault}},
          .identity = {{"sha256", Sha256OfFile(worker)}, {"cpu", HostCpu()}}};
}

Launch CommandLaunch(const std::string& command, const TargetOptions& /*options*/) {
  return {.command = {{"/bin/sh", "-c", command}},
          .emulated = command.find("qemu-") != std::string::npos,
          .may_be_runner = true,
          .identity = {{"command", Printable(command)}}};
}

Launch AdapterLaunch(const std::string& adapter, const TargetOptions& options) {
  return {.command = {{UserPython(), "-B", InShare(options, "adapters", "worker.py"), adapter}},
          .start_seconds = kPythonStartSeconds,
          .identity = {{"sha256", Sha256OfFile(adapter)}, {"cpu", HostCpu()}}};
}

Launch TfliteLaunch(const std::string& library, const TargetOptions& options) {
  const std::string worker = InShare(options, "workers", "tflite_worker");
  if (const std::string_view processor = ProcessorOf(library); processor != OwnProcessor()) {
    const std::string name = fmt::format("tflite_worker_{}", processor);
    const bool is_shipped = processor == "aarch64" || processor == "armv7";
    throw InputError(fmt::format(
        "{} is built for {}. Start a worker for that with exec:COMMAND (see docs/targets.md){}",
        Printable(library), processor,
        is_shipped ? ": " + WorkerOnFirstUse(options, name, EmulatorOf(processor)) : ""));
  }
  Launch launch = {.command = {{worker, std::filesystem::absolute(library)}},
                   .identity = {{"cpu", HostCpu()}}};
  PassDelegate(options.delegate, launch);
  PreloadSanitizers(library, launch.command);
  return launch;
}

Launch WheelLaunch(const std::string& python, const TargetOptions& options) {
  return OwnAdapterLaunch(kBuildAdapter, python, options);
}

Launch NpuLaunch(const std::string& folder, const TargetOptions& options) {
  Launch launch =
      PinnedLaunch("litert_npu_adapter.py",
                   Installation::OfPython(InShare(options, "adapters", "litert.txt")), options);
  launch.command.arguments.push_back(std::filesystem::absolute(folder));
  return launch;
}

Launch InterpreterLaunch(std::string_view requirements, std::string_view resolver,
                         const TargetOptions& options) {
  Launch launch =
      PinnedLaunch("litert_adapter.py",
                   Installation::OfPython(InShare(options, "adapters", requirements)), options);
  launch.command.environment.push_back(fmt::format("LOCKSTEP_LITERT_RESOLVER={}", resolver));
  return launch;
}

Launch RuntimeLaunch(const Runtime& runtime, const TargetOptions& options) {
  const bool is_interpreter = runtime.variable.starts_with("LOCKSTEP_LITERT_RESOLVER=");
  if (is_interpreter && UserPython() != kUsualPython) SayOnceThatItIsPinned(runtime);
  const bool delegated = is_interpreter && !options.delegate.library.empty();
  const std::string_view adapter = delegated ? kBuildAdapter : runtime.adapter;
  Launch launch = PinnedLaunch(adapter, PythonOf(runtime, options), options);
  if (!runtime.variable.empty()) launch.command.environment.emplace_back(runtime.variable);
  launch.format = runtime.format;
  launch.emulated = IsEmulatedArm(runtime);
  if (launch.emulated) launch.identity["cpu"] = "qemu-aarch64 -cpu neoverse-n1";
  if (NeedsSoftwareVulkan(runtime)) UseSoftwareVulkan(options, launch);
  if (delegated) return launch;  // the runtime's arithmetic and bugs are not the delegate's
  if (!runtime.waivers.empty()) launch.waivers = InShare(options, "waivers", runtime.waivers);
  launch.profile = runtime.profile;
  // The rows give the terms of LiteRT's wheel for x86-64, and that for ARM has other kernels.
  if (is_interpreter && OwnProcessor() == "aarch64") launch.identity[kBuildOfKey] = runtime.name;
  return launch;
}

bool IsInstalled(const Runtime& runtime, const TargetOptions& options) {
  return PythonOf(runtime, options).IsThere() &&
         (!NeedsSoftwareVulkan(runtime) || SoftwareVulkan(options).IsThere());
}

}  // namespace lockstep
