#include "optimized/entry.h"
#include "optimized/ports.h"

namespace lockstep::optimized {

const lockstep_port* Avx2Port() {
  static constexpr lockstep_port kPort =
      avx2::DescribePort("avx2", "x86-64 with AVX2, FMA and F16C");
  const bool usable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("f16c");
  return usable ? &kPort : nullptr;
}

}  // namespace lockstep::optimized
