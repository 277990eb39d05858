#include "optimized/broadcast.h"

#include <algorithm>
#include <cstring>

#include "optimized/paths.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

constexpr size_t kBlockBytes = 4096;
// From this length on, a contiguous row is added where it lies.
constexpr size_t kLongRowBytes = 1024;

size_t SizeFromEnd(const lockstep_tensor& tensor, int from_end) {
  return from_end < tensor.rank ? tensor.shape[tensor.rank - 1 - from_end] : 1;
}

// Fills `total` bytes by repeating the first `filled`.
void Repeat(std::byte* data, size_t filled, size_t total) {
  for (; filled < total; filled *= 2) {
    std::memcpy(data + filled, data, std::min(filled, total - filled));
  }
}

// Fills `bytes` with one element, and up to a vector beyond them.
void Fill(const std::byte* element, size_t element_bytes, std::byte* to, size_t bytes) {
  const I8 lanes = element_bytes == 1   ? Splat<I8>(LoadAs<int8_t>(element))
                   : element_bytes == 2 ? As<I8>(Splat<I16>(LoadAs<int16_t>(element)))
                   : element_bytes == 4 ? As<I8>(Splat<I32>(LoadAs<int32_t>(element)))
                                        : As<I8>(Splat<I64>(LoadAs<int64_t>(element)));
  for (size_t i = 0; i < bytes; i += kVectorBytes) Store(to + i, lanes);
}

// The last, partial vector goes through padded copies.
void AddRun(const void* adder, Broadcaster::Loop loop, const std::byte* const (&operands)[2],
            std::byte* y, size_t bytes) {
  const size_t rest = bytes % kVectorBytes;
  const size_t whole = bytes - rest;
  loop(adder, operands[0], operands[1], y, whole);
  if (rest == 0) return;
  alignas(kVectorBytes) std::byte tails[2][kVectorBytes] = {};
  for (int i = 0; i < 2; ++i) std::memcpy(tails[i], operands[i] + whole, rest);
  loop(adder, tails[0], tails[1], tails[0], kVectorBytes);
  std::memcpy(y + whole, tails[0], rest);
}

}  // namespace

Broadcaster::Broadcaster(const lockstep_add& add, size_t element_bytes, Memory& memory)
    : add_(add), element_bytes_(element_bytes) {
  for (std::byte*& buffer : expanded_) {
    buffer = memory.scratch.Take<std::byte>(kBlockBytes + kVectorBytes);
  }
  size_t strides[2] = {element_bytes, element_bytes};
  size_t y_stride = element_bytes;
  for (int d = 0; d < add.y.rank; ++d) {
    const size_t size = SizeFromEnd(add.y, d);
    if (size == 1) continue;
    const size_t sizes[2] = {SizeFromEnd(add.a, d), SizeFromEnd(add.b, d)};
    const auto continues = [&](int i) {
      return (dimensions_[rank_ - 1].stride[i] == 0) == (sizes[i] == 1);
    };
    if (rank_ > 0 && continues(0) && continues(1)) {
      dimensions_[rank_ - 1].size *= size;
    } else {
      dimensions_[rank_++] = {
          size, {sizes[0] == 1 ? 0 : strides[0], sizes[1] == 1 ? 0 : strides[1]}, y_stride};
    }
    for (int i = 0; i < 2; ++i) strides[i] *= sizes[i];
    y_stride *= size;
  }
  if (rank_ == 0) dimensions_[rank_++] = {1, {element_bytes, element_bytes}, element_bytes};
}

// Writes `size` steps along one dimension, with everything inside it, in the shape of y.
void Broadcaster::Expand(int operand, int dimension, size_t size, const std::byte* from,
                         std::byte* to) const {
  const size_t stride = dimensions_[dimension].stride[operand];
  const size_t y_stride = dimensions_[dimension].y_stride;
  if (dimension == 0) {
    if (stride == 0) return Fill(from, element_bytes_, to, size * y_stride);
    std::memcpy(to, from, size * y_stride);
    return;
  }
  const size_t inner_size = dimensions_[dimension - 1].size;
  for (size_t i = 0; i < (stride == 0 ? 1 : size); ++i) {
    Expand(operand, dimension - 1, inner_size, from + i * stride, to + i * y_stride);
  }
  if (stride == 0) Repeat(to, y_stride, size * y_stride);
}

const char* Broadcaster::Run(const void* adder, Loop loop) {
  if (add_.y.count == 0) return path::kEmpty;

  // A block is `slice` steps along the dimension `cut`, with everything inside it.
  int cut = 0;
  while (cut + 1 < rank_ && dimensions_[cut + 1].y_stride < kLongRowBytes) ++cut;
  const Dimension& along = dimensions_[cut];
  bool repeats[2] = {};
  for (int d = 0; d <= cut; ++d) {
    for (int i = 0; i < 2; ++i) repeats[i] |= dimensions_[d].stride[i] == 0;
  }
  const bool expands = repeats[0] || repeats[1];
  size_t slice = expands ? kBlockBytes / along.y_stride : along.size;
  if (expands && slice > kVectorBytes) slice -= slice % kVectorBytes;  // so no block has a tail

  const std::byte* const data[2] = {static_cast<const std::byte*>(add_.a.data),
                                    static_cast<const std::byte*>(add_.b.data)};
  const std::byte* expanded_from[2] = {};
  auto* y = static_cast<std::byte*>(add_.y.data);
  const size_t lines = add_.y.count * element_bytes_ / (along.size * along.y_stride);
  for (size_t line = 0; line < lines; ++line) {
    size_t offsets[2] = {};
    size_t index = line;
    for (int d = cut + 1; d < rank_; index /= dimensions_[d++].size) {
      for (int i = 0; i < 2; ++i)
        offsets[i] += index % dimensions_[d].size * dimensions_[d].stride[i];
    }
    for (size_t first = 0; first < along.size; first += slice) {
      const size_t size = std::min(slice, along.size - first);
      const std::byte* operands[2];
      for (int i = 0; i < 2; ++i) {
        operands[i] = data[i] + offsets[i] + first * along.stride[i];
        if (!repeats[i]) continue;
        // No later block from the same place is longer than the first.
        if (expanded_from[i] != operands[i]) Expand(i, cut, size, operands[i], expanded_[i]);
        expanded_from[i] = operands[i];
        operands[i] = expanded_[i];
      }
      AddRun(adder, loop, operands, y, size * along.y_stride);
      y += size * along.y_stride;
    }
  }
  if (expands) return path::kByBlocks;
  return rank_ == 1 ? path::kFlat : path::kByRows;
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
