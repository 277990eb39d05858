#include "conformance/targets/worker/guarded_memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <new>

#include "base/sanitized.h"
#include "conformance/targets/protocol/poison.h"

namespace lockstep {
namespace {

// A whole number of pages on every processor, and wide enough to catch a stride of one row.
constexpr size_t kGuardBytes = 1 << 16;
constexpr size_t kCanaryBytes = 128;
constexpr size_t kLargestKept = 1 << 24;

std::span<uint8_t> Map(size_t capacity) {
  void* const mapping =
      mmap(nullptr, capacity + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  uint8_t* const usable = static_cast<uint8_t*>(mapping) + kGuardBytes;
  if (mprotect(usable, capacity, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  return {usable, capacity};
}

std::span<uint8_t> AllocateExactly(const BufferLayout& layout) {
  void* block = nullptr;
  const size_t size = layout.size + layout.overread;
  if (posix_memalign(&block, std::max(layout.alignment, sizeof(void*)), size) != 0) {
    throw std::bad_alloc();
  }
  return {static_cast<uint8_t*>(block), size};
}

void Free(std::span<uint8_t> usable) {
  if (kUnderAsan) {
    free(usable.data());
  } else if (usable.data()) {
    munmap(usable.data() - kGuardBytes, usable.size() + 2 * kGuardBytes);
  }
}

size_t StartWithin(std::span<uint8_t> usable, const BufferLayout& layout) {
  if (kUnderAsan) return 0;
  if (layout.placement == Placement::kStart) return layout.skew;
  const auto first = reinterpret_cast<uintptr_t>(usable.data());
  uintptr_t units =
      (first + usable.size() - layout.size - layout.overread - layout.skew) / layout.alignment;
  if (layout.placement == Placement::kOdd && units % 2 == 0) --units;
  return units * layout.alignment + layout.skew - first;
}

}  // namespace

void Fill(std::span<uint8_t> bytes, uint32_t word) {
  const uint64_t twice = word * uint64_t{0x100000001};
  size_t at = 0;
  for (; at + sizeof twice <= bytes.size(); at += sizeof twice) {
    std::memcpy(&bytes[at], &twice, sizeof twice);
  }
  for (; at < bytes.size(); ++at) bytes[at] = wire::PatternByte(word, at);
}

bool IsFilled(std::span<const uint8_t> bytes, uint32_t word) {
  // Not memcmp, whose masked loads are slow at the edge of an unmapped page.
  const uint64_t twice = word * uint64_t{0x100000001};
  uint64_t differences = 0;
  size_t at = 0;
  for (uint64_t found; at + sizeof found <= bytes.size(); at += sizeof found) {
    std::memcpy(&found, &bytes[at], sizeof found);
    differences |= found ^ twice;
  }
  for (; at < bytes.size(); ++at) differences |= bytes[at] ^ wire::PatternByte(word, at);
  return differences == 0;
}

std::optional<ptrdiff_t> GuardedBuffer::Damage() const {
  if (IsFilled(after_, canary_) && IsFilled(before_, canary_)) return std::nullopt;
  for (size_t at = 0; at < after_.size(); ++at) {
    if (after_[at] != wire::PatternByte(canary_, at)) return bytes_.size() + at;
  }
  size_t at = before_.size() - 1;
  while (before_[at] == wire::PatternByte(canary_, at)) --at;
  return &before_[at] - bytes_.data();
}

std::string_view DescribePlace(std::string_view name, ptrdiff_t size, ptrdiff_t offset,
                               std::span<char> text) {
  const bool before = offset < 0;
  const auto end = fmt::format_to_n(text.data(), text.size(), "byte {} {} of {} ({} bytes)",
                                    before ? -offset : offset - size + 1,
                                    before ? "before the start" : "past the end", name, size);
  return {text.data(), end.out};
}

BufferPool::~BufferPool() {
  for (const GuardedBuffer& buffer : buffers_) Free(buffer.usable_);
}

BufferPool::Handle BufferPool::Allocate(std::string name, const BufferLayout& layout) {
  const size_t needed = layout.size + layout.overread + 3 * layout.alignment + kCanaryBytes;
  const size_t capacity = kUnderAsan ? 0 : std::bit_ceil(std::max(needed, kGuardBytes));
  GuardedBuffer& buffer = Unused(capacity);
  if (!buffer.usable_.data()) buffer.usable_ = kUnderAsan ? AllocateExactly(layout) : Map(capacity);

  const std::span<uint8_t> usable = buffer.usable_;
  const size_t start = StartWithin(usable, layout);
  const size_t end = start + layout.size;
  const size_t open_side = layout.overread + 2 * layout.alignment + kCanaryBytes;
  buffer.name_ = std::move(name);
  buffer.before_ = usable.first(start).last(std::min(start, kCanaryBytes));
  buffer.bytes_ = usable.subspan(start, layout.size);
  buffer.after_ = usable.subspan(end, std::min(usable.size() - end, open_side));
  buffer.canary_ = layout.canary;
  buffer.in_use_ = true;
  Fill(buffer.before_, layout.canary);
  Fill(buffer.after_, layout.canary);
  return Handle(&buffer, {this});
}

const GuardedBuffer* BufferPool::Near(const void* address) const {
  for (const GuardedBuffer& buffer : buffers_) {
    const uintptr_t first = reinterpret_cast<uintptr_t>(buffer.usable_.data()) - kGuardBytes;
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - first;
    if (buffer.in_use_ && offset < buffer.usable_.size() + 2 * kGuardBytes) return &buffer;
  }
  return nullptr;
}

GuardedBuffer& BufferPool::Unused(size_t capacity) {
  for (auto* unused : {&unused_[std::bit_width(capacity)], &unused_[0]}) {
    if (unused->empty()) continue;
    GuardedBuffer& buffer = *unused->back();
    unused->pop_back();
    return buffer;
  }
  return buffers_.emplace_back();
}

void BufferPool::TakeBack(GuardedBuffer& buffer) {
  buffer.in_use_ = false;
  if (kUnderAsan || buffer.usable_.size() > kLargestKept) {
    Free(buffer.usable_);
    buffer.usable_ = {};
  }
  unused_[std::bit_width(buffer.usable_.size())].push_back(&buffer);
}

}  // namespace lockstep
