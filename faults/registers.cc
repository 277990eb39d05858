// What the faults do to the processor's registers, for each kind of host.
#include "faults/kernels.h"

namespace lockstep::faults {

// Returned in two registers.
struct StatusAndRemainder {
  int64_t status, remainder;
};

extern "C" [[gnu::used, gnu::visibility("hidden")]] StatusAndRemainder InvokeAndCountRemainder(
    const lockstep_op* op, void* persistent, void* scratch, const char** path) {
  const int count = op->add.y.count;
  const bool clobbers = PlantedBug(*op, persistent)("remainder-clobbers-register") && count > 16;
  return {Invoke(op, persistent, scratch, path), clobbers ? count % 16 : 0};
}

// The entry loses a callee-saved register. Compiled code would save and restore it.
#ifdef __x86_64__

[[gnu::naked]] lockstep_status InvokeFromAssembly(const lockstep_op*, void*, void*, const char**) {
  asm("sub $8, %rsp\n"  // a call needs a stack aligned to 16
      "call InvokeAndCountRemainder\n"
      "add $8, %rsp\n"
      "test %rdx, %rdx\n"
      "cmovnz %rdx, %r14\n"
      "ret");
}

void SetFlushToZero(bool on) {
  constexpr unsigned kBit = 1 << 15;
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~kBit) | (on ? kBit : 0));
}

#else

[[gnu::naked]] lockstep_status InvokeFromAssembly(const lockstep_op*, void*, void*, const char**) {
  asm("stp x29, x30, [sp, #-16]!\n"
      "bl InvokeAndCountRemainder\n"
      "ldp x29, x30, [sp], #16\n"
      "cmp x1, #0\n"
      "csel x24, x1, x24, ne\n"
      "ret");
}

void SetFlushToZero(bool on) {
  constexpr uint64_t kBit = 1 << 24;
  __builtin_arm_wsr64("fpcr", (__builtin_arm_rsr64("fpcr") & ~kBit) | (on ? kBit : 0));
}

#endif

}  // namespace lockstep::faults
