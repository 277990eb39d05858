// Carving buffers out of the memory that the caller owns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "models/lockstep_port.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

constexpr int CeilDiv(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int RoundUp(int value, int multiple) { return CeilDiv(value, multiple) * multiple; }

// Hands out aligned pieces in order. Without memory it only counts, which is how sizes are queried.
class Arena {
 public:
  Arena() = default;
  explicit Arena(void* memory) : memory_(static_cast<std::byte*>(memory)) {}

  template <typename T>
  T* Take(size_t count = 1) {
    constexpr size_t kAlignment = LOCKSTEP_WORKSPACE_ALIGNMENT;
    T* piece = memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + used_);
    used_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    return piece;
  }

  size_t used() const { return used_; }

 private:
  std::byte* memory_ = nullptr;
  size_t used_ = 0;
};

struct Memory {
  Arena persistent, scratch;
};

// Rows at a fixed distance. With a stride of 0, every row is the same one.
template <typename T>
struct Rows {
  T* data = nullptr;
  size_t stride = 0;

  T* operator[](int row) const { return data + row * stride; }
  Rows From(int row) const { return {(*this)[row], stride}; }
  template <typename U>
  Rows<U> As() const {
    static_assert(sizeof(T) % sizeof(U) == 0);
    return {reinterpret_cast<U*>(data), stride * (sizeof(T) / sizeof(U))};
  }
};

template <typename T>
Rows<T> TakeRows(Arena& arena, int count, size_t stride) {
  return {arena.Take<T>(count * stride), stride};
}

// Copies a tensor, which may be absent, and fills the rest of `padded` elements with zeros.
template <typename T>
void CopyPadded(const lockstep_tensor& tensor, T* to, int padded) {
  std::memset(to, 0, padded * sizeof(T));
  if (tensor.present) std::memcpy(to, tensor.data, tensor.count * sizeof(T));
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
