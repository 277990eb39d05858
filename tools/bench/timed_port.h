// Timing a port in this process.
#pragma once

#include <string>
#include <vector>

#include "models/lockstep_port.h"
#include "models/ops/case.h"
#include "models/ops/decode.h"
#include "reference/reference.h"
#include "tools/bench/timed.h"

namespace lockstep::bench {

// The built-in targets that this process can time: reference, eigen, and then each instruction set
// that the processor has.
std::vector<std::string> NativeTargets();
// Throws InputError unless the target is built for the host, or is port:LIBRARY.
void RequireNative(const std::string& target);
// The port behind such a target.
const lockstep_port& NativePort(const std::string& target);

// A port that repeats the first call of a case. The state carries on between invocations.
class TimedPort : public Timed {
 public:
  // Prepares the port and invokes it once. Throws InputError if it refuses.
  TimedPort(const lockstep_port& port, const reference::Arithmetic& arithmetic, const Case& test);

  double Time(int64_t count) override;

  const Array& first_output() const { return first_output_; }
  const lockstep_sizes& sizes() const { return sizes_; }

 private:
  void* Allocate(size_t bytes);

  const lockstep_port& port_;
  std::vector<Bytes> buffers_;
  Decoded view_;
  lockstep_derived derived_ = {};
  lockstep_sizes sizes_ = {};
  void *persistent_, *scratch_;
  Array first_output_;
};

}  // namespace lockstep::bench
