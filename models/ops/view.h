// Typed access to the view that kernels get.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>

#include "models/lockstep_port.h"

namespace lockstep {

// Empty for an absent tensor.
template <typename T>
std::span<T> Values(const lockstep_tensor& tensor) {
  return {static_cast<T*>(tensor.data), static_cast<size_t>(tensor.count)};
}

template <typename T>
std::span<T> Row(const lockstep_tensor& tensor, int row, int width) {
  return Values<T>(tensor).subspan(static_cast<size_t>(row) * width, width);
}

// Of a tensor of any integer type.
inline int64_t CodeAt(const lockstep_tensor& tensor, size_t index) {
  switch (tensor.type) {
    case LOCKSTEP_UINT8:
      return Values<uint8_t>(tensor)[index];
    case LOCKSTEP_INT8:
      return Values<int8_t>(tensor)[index];
    case LOCKSTEP_INT16:
      return Values<int16_t>(tensor)[index];
    case LOCKSTEP_INT32:
      return Values<int32_t>(tensor)[index];
    default:
      return Values<int64_t>(tensor)[index];
  }
}

// The row of x and y that holds one step of one batch entry.
inline int RowIndex(const lockstep_sequence& sequence, int batch, int step) {
  return sequence.time_major ? step * sequence.batch + batch : batch * sequence.steps + step;
}

// The operators that do the work: its parts, or else itself.
inline auto PartsOf(const lockstep_op& op) {
  return std::views::iota(0, std::max(op.part_count, 1)) |
         std::views::transform([&op](int index) -> const lockstep_op& {
           return op.part_count > 0 ? *op.parts[index] : op;
         });
}

// Of an operator that is not recurrent.
inline const lockstep_tensor& OutputOf(const lockstep_op& op) {
  return op.add.y.present ? op.add.y : op.unary.y.present ? op.unary.y : op.dense.y;
}

// The elements of a per-channel tensor that follow each other in one channel.
inline int ChannelRun(const lockstep_channels& channels, const lockstep_tensor& tensor) {
  int run = 1;
  for (int axis = channels.axis + 1; axis < tensor.rank; ++axis) run *= tensor.shape[axis];
  return run;
}

inline bool IsDiagonal(const lockstep_gate& gate) { return gate.r.rank == 1; }

}  // namespace lockstep
