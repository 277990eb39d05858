// The boards that `firmware` builds for. Each has a folder of its name in boards/.
#pragma once

#include <string_view>

namespace lockstep {

// Lists are words between spaces.
struct Toolchain {
  std::string_view triple;       // of GCC, which also links what clang has compiled
  std::string_view clang_flags;  // that make clang's code fit GCC's libraries
  std::string_view packages;     // Debian's, with the C library
  std::string_view emulator, emulator_package;
};

inline constexpr Toolchain kArm = {"arm-none-eabi", "--target=arm-none-eabi -fshort-enums",
                                   "gcc-arm-none-eabi picolibc-arm-none-eabi", "qemu-system-arm",
                                   "qemu-system-arm"};
// The relocations in clang's DWARF 5 crash the linker of binutils 2.40.
inline constexpr Toolchain kRiscV = {"riscv64-unknown-elf",
                                     "--target=riscv32-unknown-elf -gdwarf-4",
                                     "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
                                     "qemu-system-riscv32", "qemu-system-misc"};

struct Board {
  std::string_view name;
  const Toolchain& toolchain;
  std::string_view flags;    // for either compiler
  std::string_view machine;  // for qemu
  bool has_scalable_vectors = false;
};

inline constexpr Board kBoards[] = {
    {"mps2-an386", kArm, "-mcpu=cortex-m4 -mfloat-abi=hard", "-M mps2-an386"},
    {"mps3-an547", kArm, "-mcpu=cortex-m55 -mfloat-abi=hard", "-M mps3-an547"},
    {"riscv32-virt", kRiscV, "-march=rv32imac -mabi=ilp32", "-M virt -bios none", true},
};

}  // namespace lockstep
