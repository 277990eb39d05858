#include "conformance/targets/host_cpu.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif
#include <fmt/core.h>
#include <sys/auxv.h>

#include "base/text.h"

namespace lockstep {

#ifdef __x86_64__

std::string HostCpu() {
  unsigned words[13] = {};
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* const part = &words[4 * leaf];
    __get_cpuid(0x80000002 + leaf, &part[0], &part[1], &part[2], &part[3]);
  }
  std::string brand = reinterpret_cast<const char*>(words);
  brand.erase(brand.find_last_not_of(' ') + 1);
  return Printable(brand);
}

#else

// ARM has no brand string, and the part's number changes as a thread moves between big and little
// cores. The maker and the features are the same on all of them.
std::string HostCpu() {
  const uint64_t features = getauxval(AT_HWCAP);
  const uint64_t midr = features & HWCAP_CPUID ? __builtin_arm_rsr64("midr_el1") : 0;
  return fmt::format("AArch64, implementer {:#x}, HWCAP {:#x}", midr >> 24 & 0xff, features);
}

#endif

}  // namespace lockstep
