// A target that is a runner at the other end of a line.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "conformance/firmware/answer.h"
#include "conformance/firmware/link.h"

namespace lockstep {

struct DeviceOptions {
  std::string name;
  std::optional<double> timeout_seconds;  // in place of DefaultTimeout
  std::function<bool()> stop;
  // What the host knows without asking.
  bool emulated = false;
  Identity identity;
  Locator locate;
};

// Throws InputError if the device does not answer.
std::unique_ptr<Target> ConnectDevice(std::unique_ptr<Line> line, DeviceOptions options);

}  // namespace lockstep
