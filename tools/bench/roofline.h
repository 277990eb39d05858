// The roofline: the least time that this processor could take for an operator.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "models/lockstep_port.h"
#include "tools/bench/timed.h"

namespace lockstep::bench {

// In the matrix products of an RNN or LSTM. For ADD, its elements.
int64_t MultiplyAdds(const lockstep_op& op);

// Loops that do only the arithmetic, or only the memory traffic, that an operator cannot avoid.
// They are timed in turn with the kernels, so they see the same machine.
class Roofline {
 public:
  // Null without AVX2.
  static std::unique_ptr<Roofline> Of(const lockstep_op& op);

  struct Bound {
    double nanoseconds;
    std::string kind;  // "arithmetic" or "memory", whichever accounts for more of it
  };

  const std::vector<std::unique_ptr<Timed>>& probes() const { return probes_; }
  // From the times of the probes.
  Bound Combine(std::span<const double> times) const;

 private:
  // A part of the work takes the longer of its arithmetic and its memory traffic.
  struct Phase {
    double arithmetic_probes;  // its multiply-adds, over those of one probe
    int sweeps;                // of its probe's memory
  };

  std::vector<Phase> phases_;
  std::vector<std::unique_ptr<Timed>> probes_;  // arithmetic, then the memory of each phase
};

}  // namespace lockstep::bench
