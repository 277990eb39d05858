#include <sys/auxv.h>

#include "optimized/entry.h"
#include "optimized/ports.h"

namespace lockstep::optimized {

const lockstep_port* NeonDotPort() {
  static constexpr lockstep_port kPort =
      neon_dot::DescribePort("neon-dot", "AArch64 with NEON and dot product");
  constexpr unsigned long kNeeded = HWCAP_ASIMD | HWCAP_ASIMDDP;
  return (getauxval(AT_HWCAP) & kNeeded) == kNeeded ? &kPort : nullptr;
}

}  // namespace lockstep::optimized
