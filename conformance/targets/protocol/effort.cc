#include "conformance/targets/protocol/effort.h"

#include <cmath>

#include "conformance/targets/protocol/poison.h"
#include "models/ops/sizes.h"

namespace lockstep {
namespace {

// Plain C loops are some 50 times as fast as this, and soft floats on a chip of 16 MHz a little
// faster than a device is taken to be.
constexpr double kEffortPerSecond = 2e7;
constexpr double kEmulatorSlowdown = 10, kDeviceSlowdown = 200;
// On a busy machine, two threads may wait for milliseconds to run at the same time.
constexpr double kEffortOfMeeting = 1e6;

// With the sizes that each call has, which after a resize are not the model's.
double WorkOfCalls(const Case& test) {
  Model sized = {test.model.op, test.model.options, {}, test.model.inputs, test.model.outputs};
  for (const Tensor& tensor : test.model.tensors)
    sized.tensors.push_back({.type = tensor.type, .shape = tensor.shape});
  double work = 0;
  for (const Call& call : test.calls) {
    for (const auto& [tensor, value] : call.writes) sized.tensors[tensor].shape = value.shape;
    SizeOutputs(sized);
    const Extent extent = {.values = static_cast<double>(ElementCount(sized)),
                           .products = static_cast<double>(ProductsPerCall(sized))};
    work += static_cast<double>(extent.Work(1));
  }
  return work;
}

}  // namespace

double Effort(double work, size_t calls, Host host, const TargetInfo& target) {
  const Capabilities can = target.capabilities();
  if (can.max_footprint) return wire::kPasses * work * kDeviceSlowdown;
  if (target.emulated) work *= kEmulatorSlowdown;
  if (can.reentrancy == Reentrancy::kRequested && host == Host::kPlain) host = Host::kTwin;
  if (!HasDecoy(host)) return wire::kPasses * work;
  // The other operator runs once in each pass, and in the second also before each call. On two
  // threads, each call then waits for it to finish once more.
  if (can.reentrancy == Reentrancy::kNone) return 5 * work;
  return 2 * work + kTriesForARace * (4 * work + kEffortOfMeeting * static_cast<double>(calls));
}

double DefaultTimeout(const Case& test, const TargetInfo& target) {
  const double effort = Effort(WorkOfCalls(test), test.calls.size(), test.host, target);
  return kLeastTimeout + std::floor(effort / kEffortPerSecond);
}

double DefaultTimeout(const GraphJob& job, const TargetInfo& target) {
  return kLeastGraphTimeout +
         std::floor(Effort(job.work, 1, Host::kPlain, target) / kEffortPerSecond);
}

}  // namespace lockstep
