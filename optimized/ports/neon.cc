#include <sys/auxv.h>

#include "optimized/entry.h"
#include "optimized/ports.h"

namespace lockstep::optimized {

const lockstep_port* NeonPort() {
  static constexpr lockstep_port kPort = neon::DescribePort("neon", "AArch64 with NEON");
  constexpr unsigned long kNeeded = HWCAP_ASIMD;
  return (getauxval(AT_HWCAP) & kNeeded) == kNeeded ? &kPort : nullptr;
}

}  // namespace lockstep::optimized
