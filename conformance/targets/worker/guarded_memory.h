// Buffers that show an access outside them: an unmapped page on one side, canaries on the other.
// ASan sees every access to an exact heap block, so there the guard pages would only hide bugs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/ops/case.h"

namespace lockstep {

// Repeats a word, counting its bytes from the start of `bytes`.
void Fill(std::span<uint8_t> bytes, uint32_t word);
bool IsFilled(std::span<const uint8_t> bytes, uint32_t word);

// "byte 2 past the end of y (12 bytes)". It allocates nothing, so a signal handler may call it.
std::string_view DescribePlace(std::string_view name, ptrdiff_t size, ptrdiff_t offset,
                               std::span<char> text);

struct BufferLayout {
  size_t size;
  size_t alignment;
  size_t overread;  // readable bytes after the end
  Placement placement;
  uint32_t canary;
  size_t skew = 0;  // from a multiple of the alignment, and below it
};

class GuardedBuffer {
 public:
  std::span<uint8_t> bytes() const { return bytes_; }
  const std::string& name() const { return name_; }
  // The offset from the buffer's start of the nearest canary that changed.
  std::optional<ptrdiff_t> Damage() const;
  std::string_view Describe(ptrdiff_t offset, std::span<char> text) const {
    return DescribePlace(name_, std::ssize(bytes_), offset, text);
  }

 private:
  friend class BufferPool;

  std::string name_;
  std::span<uint8_t> usable_;  // all that lies between the guards
  std::span<uint8_t> before_, bytes_, after_;
  uint32_t canary_ = 0;
  bool in_use_ = false;
};

// Keeps its mappings for later cases, since system calls are slow under an emulator.
class BufferPool {
 public:
  struct Release {
    BufferPool* pool;
    void operator()(GuardedBuffer* buffer) const { pool->TakeBack(*buffer); }
  };
  using Handle = std::unique_ptr<GuardedBuffer, Release>;

  BufferPool() = default;
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool();

  Handle Allocate(std::string name, const BufferLayout& layout);
  // The buffer in use whose guards hold the address, or null.
  const GuardedBuffer* Near(const void* address) const;

 private:
  GuardedBuffer& Unused(size_t capacity);
  void TakeBack(GuardedBuffer& buffer);

  std::deque<GuardedBuffer> buffers_;
  // By the bit width of their capacity. Those at 0 have no memory.
  std::vector<GuardedBuffer*> unused_[8 * sizeof(size_t) + 1];
};

}  // namespace lockstep
