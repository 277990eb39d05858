#pragma once

#include <string>
#include <string_view>

namespace lockstep {

// "x86-64", "aarch64", "armv7", "riscv64" or "another processor". Throws InputError if the file is
// no program or library.
std::string_view ProcessorOf(const std::string& path);
inline std::string_view OwnProcessor() { return ProcessorOf("/proc/self/exe"); }

// "SVE" or "RISC-V" if the file has code whose vectors are as long as the processor makes them.
std::string_view ScalableVectorsIn(const std::string& path);

}  // namespace lockstep
