#include "conformance/targets/worker/code_map.h"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>

#include "base/files.h"
#include "conformance/targets/protocol/elf_tables.h"

namespace lockstep {
namespace {

struct Segment {
  bool Holds(uintptr_t address) const { return address - start < size; }

  std::string file;
  uintptr_t base, start;  // of the library, and of this part of it
  size_t size;
  CodePlace first;
};

std::vector<Segment> CodeSegments() {
  std::vector<Segment> all;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* list) {
        auto& segments = *static_cast<std::vector<Segment>*>(list);
        for (const auto& header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (header.p_type != PT_LOAD || !(header.p_flags & PF_X)) continue;
          const size_t first = segments.empty() ? 0 : segments.back().first + segments.back().size;
          segments.push_back({*object->dlpi_name ? object->dlpi_name : "/proc/self/exe",
                              object->dlpi_addr, object->dlpi_addr + header.p_vaddr, header.p_memsz,
                              static_cast<CodePlace>(first)});
        }
        return 0;
      },
      &all);
  return all;
}

// Where a call goes, if one ends at this address. Nothing on a processor that this does not know.
std::optional<uintptr_t> TargetOfCallBefore(uintptr_t end) {
  [[maybe_unused]] int32_t word = 0;
  std::memcpy(&word, reinterpret_cast<const void*>(end - 4),
              4);  // NOLINT(performance-no-int-to-ptr)
#if defined(__x86_64__)
  return end + word;
#elif defined(__aarch64__)
  return end - 4 + (word << 6 >> 4);
#else
  return std::nullopt;
#endif
}

// Those that call the hook, as `block` does. Assembly does not, and would seem never to have run.
void AddFunctions(const Segment& segment, CodePlace block, std::vector<Function>& functions) {
  const MappedFile mapped(segment.file, kMaxFileBytes);
  const std::span<const uint8_t> file = mapped.bytes();
  const auto sections = SectionsOf<ElfW(Ehdr), ElfW(Shdr)>(file);
  auto table = std::ranges::find(sections, SHT_SYMTAB, &ElfW(Shdr)::sh_type);
  if (table == sections.end())
    table = std::ranges::find(sections, SHT_DYNSYM, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return;
  const auto names =
      TableAt<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  const auto hook = TargetOfCallBefore(segment.start + block - segment.first);
  for (const auto& symbol : TableAt<ElfW(Sym)>(file, table->sh_offset, table->sh_size)) {
    const uintptr_t start = segment.base + symbol.st_value, end = start + symbol.st_size;
    if (ELF32_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_name >= names.size() ||
        !segment.Holds(start) || !segment.Holds(end - 1))
      continue;
    uintptr_t at = start + 4;
    while (at <= end && TargetOfCallBefore(at) != hook) ++at;
    if (at > end) continue;
    const std::span name = names.subspan(symbol.st_name);
    const auto first = static_cast<CodePlace>(segment.first + start - segment.start);
    functions.push_back({{name.begin(), std::ranges::find(name, '\0')},
                         first,
                         static_cast<CodePlace>(first + symbol.st_size)});
  }
}

}  // namespace

CodePlace PlaceOf(const void* address) {
  static std::vector<Segment> segments;
  const auto value = reinterpret_cast<uintptr_t>(address);
  const auto holds = [&](const Segment& segment) { return segment.Holds(value); };
  if (std::ranges::none_of(segments, holds)) segments = CodeSegments();  // a library came since
  const auto found = std::ranges::find_if(segments, holds);
  return found == segments.end() ? 0 : static_cast<CodePlace>(found->first + value - found->start);
}

std::vector<Function> InstrumentedFunctions(const std::vector<CodePlace>& blocks) {
  std::vector<Function> functions;
  for (const Segment& segment : CodeSegments()) {
    const auto block = std::ranges::find_if(blocks, [&](CodePlace place) {
      return place >= segment.first + 4 && place < segment.first + segment.size;
    });
    if (block != blocks.end()) AddFunctions(segment, *block, functions);
  }
  return functions;
}

}  // namespace lockstep
