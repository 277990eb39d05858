#include "conformance/targets/protocol/processor.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "conformance/targets/protocol/elf_tables.h"

namespace lockstep {
namespace {

constexpr std::pair<int, std::string_view> kProcessors[] = {
    {EM_X86_64, "x86-64"}, {EM_AARCH64, "aarch64"}, {EM_ARM, "armv7"}, {EM_RISCV, "riscv64"}};

// No loop does without a PTRUE or a WHILE.
bool HasSve(std::span<const uint16_t> code) {
  for (size_t at = 0; at + 1 < code.size(); at += 2) {
    const uint32_t word = code[at] | uint32_t{code[at + 1]} << 16;
    if ((word & 0xff3efc10) == 0x2518e000 || (word & 0xff20e000) == 0x25200000) return true;
  }
  return false;
}

// Nor without a VSETVL. An instruction whose lowest two bits are not set has only 16.
bool HasRiscVVectors(std::span<const uint16_t> code) {
  for (size_t at = 0; at < code.size(); at += (code[at] & 3) == 3 ? 2 : 1) {
    if ((code[at] & 0x707f) == 0x7057) return true;
  }
  return false;
}

template <typename Header, typename Section>
bool InAnyCode(std::span<const uint8_t> file, bool (*holds)(std::span<const uint16_t>)) {
  return std::ranges::any_of(SectionsOf<Header, Section>(file), [&](const Section& section) {
    return (section.sh_flags & SHF_EXECINSTR) &&
           holds(TableAt<uint16_t>(file, section.sh_offset, section.sh_size));
  });
}

// The table of sections is last. A loader would meet the missing pages with SIGBUS.
template <typename Header>
bool IsTruncated(std::span<const uint8_t> file) {
  const auto header = TableAt<Header>(file, 0, sizeof(Header));
  return header.empty() || header[0].e_shoff > file.size();
}

}  // namespace

std::string_view ScalableVectorsIn(const std::string& path) {
  const std::string_view processor = ProcessorOf(path);
  if (processor != "aarch64" && processor != "riscv64") return "";
  const MappedFile mapped(path, kMaxFileBytes);
  const std::span<const uint8_t> file = mapped.bytes();
  const auto holds = processor == "aarch64" ? HasSve : HasRiscVVectors;
  const bool found = file[EI_CLASS] == ELFCLASS64 ? InAnyCode<Elf64_Ehdr, Elf64_Shdr>(file, holds)
                                                  : InAnyCode<Elf32_Ehdr, Elf32_Shdr>(file, holds);
  return !found ? "" : processor == "aarch64" ? "SVE" : "RISC-V";
}

std::string_view ProcessorOf(const std::string& path) {
  const MappedFile file(path, kMaxFileBytes);
  Elf32_Ehdr header = {};  // a 64-bit one starts alike
  if (file.bytes().size() >= sizeof header)
    std::memcpy(&header, file.bytes().data(), sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    throw InputError(path + " is not a shared library");
  if (header.e_ident[EI_CLASS] == ELFCLASS64 ? IsTruncated<Elf64_Ehdr>(file.bytes())
                                             : IsTruncated<Elf32_Ehdr>(file.bytes()))
    throw InputError(path + " is truncated");
  for (const auto& [machine, name] : kProcessors) {
    if (header.e_machine == machine) return name;
  }
  return "another processor";
}

}  // namespace lockstep
