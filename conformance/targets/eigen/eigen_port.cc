#include "conformance/targets/eigen/eigen_port.h"

#include "conformance/targets/eigen/kernels.h"
#include "optimized/ports.h"

namespace lockstep {

#ifdef __x86_64__
constexpr char kChip[] = "x86-64 with AVX2 and FMA", kFlags[] = "-O2 -mavx2 -mfma";
#else
constexpr char kChip[] = "AArch64 with NEON", kFlags[] = "-O2";
#endif

const lockstep_port* EigenPort() {
  static constexpr lockstep_port kPort = {
      .version = LOCKSTEP_PORT_VERSION,
      .name = "eigen",
      .chip = kChip,
      .compiler = __VERSION__,
      .flags = kFlags,
      .scope = "add|sub|mul|logistic|tanh float32; rnn|lstm|fc float",
      .query = eigen::Query,
      .prepare = eigen::Prepare,
      .invoke = eigen::Invoke};
  return optimized::host::RunsHere() ? &kPort : nullptr;
}

}  // namespace lockstep
