// How the worker of each kind of target is started. All throw InputError.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "conformance/targets/built_in.h"
#include "conformance/targets/protocol/delegate_choice.h"
#include "conformance/targets/runtimes.h"
#include "conformance/targets/worker_target.h"

namespace lockstep {

struct TargetOptions {
  std::string share;                      // the folder of workers, adapters, profiles and waivers
  std::optional<double> timeout_seconds;  // for one case, in place of DefaultTimeout
  std::function<bool()> stop;             // once it holds, a wait for a worker throws Stopped
  bool reentrant = false;                 // as if every port declared it
  DelegateChoice delegate;
  std::string reset_command;        // for a serial: target
  std::vector<int> vector_lengths;  // in bits, as the user asks
  int vector_bits = 0;              // the one that this worker gets, if any
};

Launch BuiltInLaunch(const BuiltInTarget& target, const TargetOptions& options);
// The interpreter of the package that a file in share/adapters pins, with those kernels.
Launch InterpreterLaunch(std::string_view requirements, std::string_view resolver,
                         const TargetOptions& options);
Launch PortLaunch(const std::string& library, const TargetOptions& options);
Launch FaultLaunch(const std::string& fault, const TargetOptions& options);
Launch CommandLaunch(const std::string& command, const TargetOptions& options);
Launch AdapterLaunch(const std::string& adapter, const TargetOptions& options);

// These pass a delegate on to the worker, if it can take one.
Launch TfliteLaunch(const std::string& library, const TargetOptions& options);
Launch NpuLaunch(const std::string& folder, const TargetOptions& options);
Launch WheelLaunch(const std::string& python, const TargetOptions& options);
Launch RuntimeLaunch(const Runtime& runtime, const TargetOptions& options);

// Whether RuntimeLaunch would return without installing.
bool IsInstalled(const Runtime& runtime, const TargetOptions& options);

}  // namespace lockstep
