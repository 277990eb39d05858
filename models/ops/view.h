// Typed access to the view that kernels get.
#pragma once

#include <algorithm>
#include <cstddef>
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

inline bool IsDiagonal(const lockstep_gate& gate) { return gate.r.rank == 1; }

}  // namespace lockstep
