// Compiled without the instruction set's flags, since it runs before the processor is checked.
#include "models/ops/mode.h"
#include "optimized/entry.h"
#include "optimized/ports.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

const lockstep_port* Port() {
  static constexpr lockstep_port kPort = {.version = LOCKSTEP_PORT_VERSION,
                                          .name = kInstructionSet.name,
                                          .chip = kInstructionSet.chip,
                                          .compiler = "clang " __clang_version__,
                                          .flags = kInstructionSet.flags,
                                          .scope = kEveryOperator.data(),
                                          .profile = kInstructionSet.profile,
                                          .query = Query,
                                          .prepare = Prepare,
                                          .invoke = Invoke};
  return RunsHere() ? &kPort : nullptr;
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
