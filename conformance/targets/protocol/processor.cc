#include "conformance/targets/protocol/processor.h"

#include <elf.h>

#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/files.h"

namespace lockstep {
namespace {

constexpr std::pair<int, std::string_view> kProcessors[] = {
    {EM_X86_64, "x86-64"}, {EM_AARCH64, "aarch64"}, {EM_ARM, "armv7"}, {EM_RISCV, "riscv64"}};

}  // namespace

std::string_view ProcessorOf(const std::string& path) {
  const MappedFile file(path, kMaxFileBytes);
  Elf32_Ehdr header = {};  // a 64-bit one starts alike
  if (file.bytes().size() >= sizeof header)
    std::memcpy(&header, file.bytes().data(), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    throw InputError(path + " is not a shared library");
  for (const auto& [machine, name] : kProcessors) {
    if (header.e_machine == machine) return name;
  }
  return "another processor";
}

}  // namespace lockstep
