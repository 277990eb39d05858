// A target that runs in a worker process.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "conformance/targets/process.h"
#include "conformance/targets/protocol/target.h"
#include "models/formats/tflite_writer.h"

namespace lockstep {

// How to start a target's worker, and what the host knows about it without asking.
struct Launch {
  CommandLine command;
  double start_seconds = 10;  // or the limit for a case, if that is longer
  FileFormat format = FileFormat::kTflite;
  bool emulated = false;
  bool has_delegate = false;
  bool may_be_runner = false;
  std::string profile;                        // if not empty, replaces the worker's
  std::string waivers;                        // a path
  Identity identity;                          // replaces the worker's word on the same keys
  std::function<void(TargetInfo&)> complete;  // with what follows from the worker's word
};

// Thrown if the command turns out to simulate a device.
struct IsRunner {};

// Throws InputError if the worker will not start.
std::unique_ptr<Target> StartWorker(const std::string& name, Launch launch,
                                    std::optional<double> timeout_seconds,
                                    std::function<bool()> stop);

}  // namespace lockstep
