#include "conformance/targets/emulators.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "conformance/targets/process.h"

namespace lockstep {
namespace {

constexpr Emulator kEmulators[] = {
    {"aarch64", "qemu-aarch64", "aarch64-linux-gnu", "lib/ld-linux-aarch64.so.1",
     "libc6-arm64-cross"},
    {"armv7", "qemu-arm", "arm-linux-gnueabihf", "lib/ld-linux-armhf.so.3", "libc6-armhf-cross"},
    {"riscv64", "qemu-riscv64", "riscv64-linux-gnu", "lib/ld-linux-riscv64-lp64d.so.1",
     "libc6-riscv64-cross"},
    {"x86-64", "qemu-x86_64", "x86_64-linux-gnu", "lib64/ld-linux-x86-64.so.2",
     "libc6-amd64-cross"}};

}  // namespace

// The user's choice, then where Debian and Fedora put one, and then this system's own.
std::string Emulator::Root() const {
  const char* const chosen = std::getenv("QEMU_LD_PREFIX");
  for (const std::string& root : {std::string(chosen ? chosen : ""), fmt::format("/usr/{}", triple),
                                  fmt::format("/usr/{}/sys-root", triple), std::string("/")}) {
    std::error_code ignored;
    if (!root.empty() && std::filesystem::exists(std::filesystem::path(root) / loader, ignored))
      return root;
  }
  return "";
}

std::string Emulator::Lack() const {
  if (!IsOnPath(program)) {
    return fmt::format(
        "{} is missing. Install the package qemu-user, as with `sudo apt-get install qemu-user {}`",
        program, package);
  }
  if (!Root().empty()) return "";
  return fmt::format(
      "the C library for {} is missing. Install the package {}, or set QEMU_LD_PREFIX to the "
      "folder "
      "that holds {}, such as your compiler's sysroot",
      processor, package, loader);
}

std::vector<std::string> Emulator::Command(const std::string& cpu) const {
  if (const std::string lack = Lack(); !lack.empty()) throw InputError(lack);
  return {program, "-cpu", cpu, "-L", Root()};
}

const Emulator* EmulatorOf(std::string_view processor) {
  const auto* const found = std::ranges::find(kEmulators, processor, &Emulator::processor);
  return found == std::end(kEmulators) ? nullptr : found;
}

const Emulator& EmulatorNamed(std::string_view program) {
  return *std::ranges::find(kEmulators, program, &Emulator::program);
}

std::string RiscVVectorUnit(int bits) {
  return fmt::format(",v=true,vext_spec=v1.0,vlen={},rvv_ta_all_1s=true,rvv_ma_all_1s=true", bits);
}

}  // namespace lockstep
