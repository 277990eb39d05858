// An x86-64 entry that loses a callee-saved register. Compiled code would save and restore it.
#include "fuzz/faults/kernels.h"

namespace lockstep::faults {

// Returned in rax and rdx.
struct StatusAndRemainder {
  int64_t status, remainder;
};

extern "C" [[gnu::used, gnu::visibility("hidden")]] StatusAndRemainder InvokeAndCountRemainder(
    const lockstep_op* op, void* persistent, void* scratch, const char** path) {
  const int count = op->add.y.count;
  const bool clobbers = PlantedBug(*op, persistent)("remainder-clobbers-register") && count > 16;
  return {Invoke(op, persistent, scratch, path), clobbers ? count % 16 : 0};
}

[[gnu::naked]] lockstep_status InvokeFromAssembly(const lockstep_op*, void*, void*, const char**) {
  asm("sub $8, %rsp\n"  // a call needs a stack aligned to 16
      "call InvokeAndCountRemainder\n"
      "add $8, %rsp\n"
      "test %rdx, %rdx\n"
      "cmovnz %rdx, %r14\n"
      "ret");
}

}  // namespace lockstep::faults
