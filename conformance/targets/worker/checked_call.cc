#include "conformance/targets/worker/checked_call.h"

#include <algorithm>
#include <vector>

#include "base/words.h"

namespace lockstep {
namespace {

struct ModeField {
  uint64_t bits;
  const char* name;
};

// lockstep_call_with_registers loads a Frame's arguments and registers, calls its function, and
// stores the registers back. Every slot has 8 bytes, so the first register is at 40. A trace of
// the stack ends there.
// kOtherMode and kModeAtLoad are the bits in which those differ from the usual mode.
// clang-format off
#if defined(__x86_64__)

constexpr const char* kRegisters[] = {"rbx", "rbp", "r12", "r13", "r14", "r15"};
asm(R"(
  .pushsection .text
  .p2align 4
lockstep_call_with_registers:
  .cfi_startproc
  .cfi_undefined rip
  .set at, 40
  .irp r, rbx, rbp, r12, r13, r14, r15
    push %\r
    mov at(%rdi), %\r
    .set at, at + 8
  .endr
  push %rdi
  mov %rdi, %rax
  mov 8(%rax), %rdi
  mov 16(%rax), %rsi
  mov 24(%rax), %rdx
  mov 32(%rax), %rcx
  call *(%rax)
  pop %rdi
  .irp r, r15, r14, r13, r12, rbp, rbx
    .set at, at - 8
    mov %\r, at(%rdi)
    pop %\r
  .endr
  ret
  .cfi_endproc
  .popsection
)");

// MXCSR, and above it the x87 control word.
constexpr ModeField kModeFields[] = {{0x8000, "the flush-to-zero mode"},
                                     {0x0040, "the denormals-are-zero mode"},
                                     {0x6000, "the rounding mode"},
                                     {0x1f80, "the floating-point exception masks"},
                                     {0x0f3f0000, "the x87 control word"}};
constexpr uint64_t kUsualMode = 0x037f1f80, kOtherMode = 0xe040, kModeAtLoad = 0x0040;

uint64_t ModeBits() {
  uint16_t x87;
  asm volatile("fnstcw %0" : "=m"(x87));
  return __builtin_ia32_stmxcsr() | uint64_t{x87} << 16;
}

void SetModeBits(uint64_t mode) {
  const auto x87 = static_cast<uint16_t>(mode >> 16);
  asm volatile("fldcw %0" : : "m"(x87));
  __builtin_ia32_ldmxcsr(mode & 0xffff);
}

#elif defined(__aarch64__)

constexpr const char* kRegisters[] = {"x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",
    "x28", "x29", "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15"};
asm(R"(
  .pushsection .text
  .p2align 4
lockstep_call_with_registers:
  .cfi_startproc
  .cfi_undefined x30
  sub sp, sp, #192
  stp x0, x30, [sp]
  .set at, 40
  .irp r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, d8, d9, d10, d11, d12, d13, d14, d15
    str \r, [sp, #at]
    ldr \r, [x0, #at]
    .set at, at + 8
  .endr
  ldr x9, [x0]
  ldp x2, x3, [x0, #24]
  ldp x0, x1, [x0, #8]
  blr x9
  ldp x9, x30, [sp]
  .set at, 40
  .irp r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, d8, d9, d10, d11, d12, d13, d14, d15
    str \r, [x9, #at]
    ldr \r, [sp, #at]
    .set at, at + 8
  .endr
  add sp, sp, #192
  ret
  .cfi_endproc
  .popsection
)");

uint64_t ModeBits() { return __builtin_arm_rsr64("fpcr"); }
void SetModeBits(uint64_t mode) { __builtin_arm_wsr64("fpcr", mode); }

#elif defined(__arm__)

constexpr const char* kRegisters[] = {"r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11",
    "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15"};
asm(R"(
  .pushsection .text
  .p2align 4
  .type lockstep_call_with_registers, %function
lockstep_call_with_registers:
  push {r4-r11, lr}
  vpush {d8-d15}
  push {r0}
  .set at, 40
  .irp r, r4, r5, r6, r7, r8, r9, r10, r11
    ldr \r, [r0, #at]
    .set at, at + 8
  .endr
  add r12, r0, #at
  vldm r12, {d8-d15}
  ldr r12, [r0]
  ldr r3, [r0, #32]
  ldr r2, [r0, #24]
  ldr r1, [r0, #16]
  ldr r0, [r0, #8]
  blx r12
  pop {r1}
  .set at, 40
  .irp r, r4, r5, r6, r7, r8, r9, r10, r11
    str \r, [r1, #at]
    .set at, at + 8
  .endr
  add r12, r1, #at
  vstm r12, {d8-d15}
  vpop {d8-d15}
  pop {r4-r11, pc}
  .popsection
)");

uint64_t ModeBits() { return __builtin_arm_get_fpscr(); }
void SetModeBits(uint64_t mode) { __builtin_arm_set_fpscr(static_cast<uint32_t>(mode)); }

#elif defined(__riscv) && __riscv_xlen == 64 && __riscv_flen == 64

constexpr const char* kRegisters[] = {"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9",
    "s10", "s11", "fs0", "fs1", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11"};
asm(R"(
  .pushsection .text
  .option push
  .option arch, +d
  .p2align 4
  .macro exchange to, from
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
      sd s\n, 40 + 8 * \n(\to)
      ld s\n, 40 + 8 * \n(\from)
      fsd fs\n, 136 + 8 * \n(\to)
      fld fs\n, 136 + 8 * \n(\from)
    .endr
  .endm
lockstep_call_with_registers:
  addi sp, sp, -240
  sd a0, 0(sp)
  sd ra, 8(sp)
  exchange sp, a0
  ld t0, 0(a0)
  ld a3, 32(a0)
  ld a2, 24(a0)
  ld a1, 16(a0)
  ld a0, 8(a0)
  jalr t0
  ld t0, 0(sp)
  ld ra, 8(sp)
  exchange t0, sp
  addi sp, sp, 240
  ret
  .option pop
  .popsection
)");

constexpr ModeField kModeFields[] = {{7, "the rounding mode"}};
constexpr uint64_t kUsualMode = 0, kOtherMode = 1, kModeAtLoad = 0;

uint64_t ModeBits() {
  uint64_t mode;
  asm volatile("frrm %0" : "=r"(mode));
  return mode;
}
void SetModeBits(uint64_t mode) { asm volatile("fsrm %0" : : "r"(mode)); }

#else
#define LOCKSTEP_UNKNOWN_CONVENTION
#endif

#if defined(__aarch64__) || defined(__arm__)
constexpr ModeField kModeFields[] = {{0x01080000, "the flush-to-zero mode"},
                                     {0x00c00000, "the rounding mode"},
                                     {0x02000000, "the default-NaN mode"},
                                     {0x04000000, "the half-precision format"}};
constexpr uint64_t kUsualMode = 0, kOtherMode = 0x01c00000, kModeAtLoad = 0x02000000;
#endif
// clang-format on

}  // namespace

#ifdef LOCKSTEP_UNKNOWN_CONVENTION

CheckedReturn CheckedCall(void (*function)(), const void* const (&arguments)[4], FloatMode,
                          const Stack& stack) {
  using Function = lockstep_status (*)(const void*, const void*, const void*, const void*);
  const auto& [a, b, c, d] = arguments;
  return {stack.Run([&] { return reinterpret_cast<Function>(function)(a, b, c, d); })};
}

std::string CheckedLoad(const std::function<void()>& load) {
  load();
  return "";
}

#else

namespace {

std::vector<std::string> FieldsIn(uint64_t changed_bits) {
  std::vector<std::string> names;
  for (const auto& [bits, name] : kModeFields) {
    if (changed_bits & bits) names.emplace_back(name);
  }
  return names;
}

}  // namespace

struct Frame {
  uint64_t function, arguments[4], registers[std::size(kRegisters)];
};
extern "C" [[gnu::visibility("hidden")]] lockstep_status lockstep_call_with_registers(Frame* frame);

CheckedReturn CheckedCall(void (*function)(), const void* const (&arguments)[4], FloatMode mode,
                          const Stack& stack) {
  // Each half differs, and none is a value that a kernel would leave there by chance.
  const auto mark = [](size_t index) { return 0x9e3779b97f4a7c15 * (index + 1); };
  Frame frame = {reinterpret_cast<uintptr_t>(function)};
  std::ranges::transform(arguments, frame.arguments,
                         [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); });
  for (size_t index = 0; index < std::size(kRegisters); ++index)
    frame.registers[index] = mark(index);

  const uint64_t given_bits = kUsualMode ^ (mode == FloatMode::kOther ? kOtherMode : 0);
  SetModeBits(given_bits);
  const lockstep_status status = stack.Run([&] { return lockstep_call_with_registers(&frame); });
  const uint64_t changed_bits = ModeBits() ^ given_bits;
  SetModeBits(kUsualMode);

  std::vector<std::string> names;
  for (size_t index = 0; index < std::size(kRegisters); ++index) {
    if (frame.registers[index] != mark(index)) names.emplace_back(kRegisters[index]);
  }
  std::ranges::move(FieldsIn(changed_bits), std::back_inserter(names));
  return {status, Join(names, ", ")};
}

std::string CheckedLoad(const std::function<void()>& load) {
  uint64_t changed_bits = ModeBits() ^ kUsualMode;
  SetModeBits(kUsualMode ^ kModeAtLoad);
  load();
  changed_bits |= ModeBits() ^ kUsualMode ^ kModeAtLoad;
  SetModeBits(kUsualMode);
  return Join(FieldsIn(changed_bits), ", ");
}

#endif

}  // namespace lockstep
