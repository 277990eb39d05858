#include "conformance/targets/eigen/eigen_port.h"

#include "conformance/targets/eigen/kernels.h"
#include "optimized/ports.h"

namespace lockstep {

const lockstep_port* EigenPort() {
  static constexpr lockstep_port kPort = {.version = LOCKSTEP_PORT_VERSION,
                                          .name = "eigen",
                                          .chip = "x86-64 with AVX2 and FMA",
                                          .compiler = __VERSION__,
                                          .flags = "-O2 -mavx2 -mfma",
                                          .scope = "add float32; rnn float; lstm float",
                                          .query = eigen::Query,
                                          .prepare = eigen::Prepare,
                                          .invoke = eigen::Invoke};
  return optimized::avx2::RunsHere() ? &kPort : nullptr;
}

}  // namespace lockstep
