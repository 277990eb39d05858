// The targets whose workers ship with Lockstep. A row here, a worker in built_in/BUILD and a line
// in tools/share/BUILD add one.
#pragma once

#include <string_view>

namespace lockstep {

struct BuiltInTarget {
  std::string_view name;  // also that of its worker in share/workers
  std::string_view summary;
  bool optimized = false;
  std::string_view emulator;      // empty for a worker that runs on any host
  std::string_view emulated_cpu;  // a Cortex-A53 traps on dot products, so `neon` has none
  bool (*runs_natively)() = nullptr;
};

inline bool HasAvx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

inline constexpr BuiltInTarget kBuiltInTargets[] = {
    {"avx2", "optimized kernels for x86-64 with AVX2 and FMA", true, "qemu-x86_64", "max", HasAvx2},
    {"neon", "optimized kernels for AArch64", true, "qemu-aarch64", "cortex-a53"},
    {"neon-dot", "optimized kernels for AArch64 with dot product", true, "qemu-aarch64", "max"},
    {"armv7", "optimized kernels for ARMv7 with NEON", true, "qemu-arm", "max"},
    {"reference", "the naive kernels"},
    {"eigen", "float kernels written with Eigen", false, "qemu-x86_64", "max", HasAvx2},
};

}  // namespace lockstep
