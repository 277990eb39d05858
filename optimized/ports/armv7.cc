#include <sys/auxv.h>

#include "optimized/entry.h"
#include "optimized/ports.h"

namespace lockstep::optimized {

const lockstep_port* Armv7Port() {
  static constexpr lockstep_port kPort =
      armv7::DescribePort("armv7", "ARMv7-A with NEON and VFPv4", "armv7");
  constexpr unsigned long kNeeded = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
  return (getauxval(AT_HWCAP) & kNeeded) == kNeeded ? &kPort : nullptr;
}

}  // namespace lockstep::optimized
