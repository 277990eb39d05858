// Tables in an ELF file, which are empty if they do not lie within it.
#pragma once

#include <cstdint>
#include <span>

namespace lockstep {

template <typename T>
std::span<const T> TableAt(std::span<const uint8_t> file, uint64_t offset, uint64_t size) {
  if (offset > file.size() || size > file.size() - offset || offset % alignof(T) != 0) return {};
  return {reinterpret_cast<const T*>(file.data() + offset), static_cast<size_t>(size / sizeof(T))};
}

template <typename Header, typename Section>
std::span<const Section> SectionsOf(std::span<const uint8_t> file) {
  const auto header = TableAt<Header>(file, 0, sizeof(Header));
  if (header.empty()) return {};
  return TableAt<Section>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Section));
}

}  // namespace lockstep
