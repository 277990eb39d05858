// Targets with no operating system. All throw InputError if the device does not answer.
#pragma once

#include <memory>
#include <string>

#include "conformance/targets/launches.h"

namespace lockstep {

std::unique_ptr<Target> OpenFirmware(const std::string& name, const std::string& file,
                                     const TargetOptions& options);
// `port` is DEVICE[@BAUD]. All the jobs of a run share the one board.
std::unique_ptr<Target> OpenSerial(const std::string& name, const std::string& port,
                                   const TargetOptions& options);
std::unique_ptr<Target> OpenSimulator(const std::string& name, const Launch& launch,
                                      const TargetOptions& options);

}  // namespace lockstep
