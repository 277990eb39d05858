// How the work of an RNN or LSTM is cut up, and the shapes of its matrices.
//
// Batch rows are independent, so they are taken a block at a time. W * x does not depend on the
// state, so it is one matrix product for a chunk of steps. Scratch memory holds one chunk, however
// long the sequence or large the batch.
#pragma once

#include <algorithm>

#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "optimized/matrix_shape.h"
#include "optimized/memory.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline constexpr int kMaxBatchRows = 16;
inline constexpr int kMaxChunkRows = 64;

inline int BatchRows(const lockstep_sequence& s) { return std::min(s.batch, int{kMaxBatchRows}); }
inline int ChunkRows(const lockstep_sequence& s) {
  return std::min(BatchRows(s) * std::min(s.steps, int{kMaxChunkRows}), int{kMaxChunkRows});
}

// Whole vectors of 16-bit lanes for an integer LSTM, and of floats otherwise.
inline int PaddedWidth(const lockstep_op& op, int width) {
  return RoundUp(width, IsQuantized(op.mode) ? 2 * kLanes : kLanes);
}

inline MatrixShape StateShape(const lockstep_op& op, int blocks, int height, int depth) {
  return {.blocks = blocks,
          .height = height,
          .depth = depth,
          .block_width = PaddedWidth(op, height),
          .max_rows = BatchRows(op.sequence),
          .padded_rows = true,
          .asymmetric = IsAsymmetric(op.mode)};
}
inline MatrixShape RecurrentShape(const lockstep_op& op, int gates) {
  return StateShape(op, gates, op.sequence.cells, op.sequence.outputs);
}
inline MatrixShape ProjectionShape(const lockstep_op& op) {
  return StateShape(op, op.lstm.projection.present ? 1 : 0, op.sequence.outputs, op.sequence.cells);
}
// For the weights that meet `x`, which may be absent.
inline MatrixShape InputShape(const lockstep_op& op, int gates, const lockstep_tensor& x) {
  MatrixShape shape = StateShape(op, x.present ? gates : 0, op.sequence.cells, x.shape[2]);
  shape.max_rows = ChunkRows(op.sequence);
  shape.padded_rows = false;
  return shape;
}

// Some steps of a block of batch rows, in the order in which they are computed.
struct Chunk {
  template <typename T>
  struct Pointers {
    const T* rows[kMaxChunkRows];
  };

  template <typename T>
  Pointers<T> In(const lockstep_tensor& x) const {
    const Rows<const T> all{static_cast<const T*>(x.data), static_cast<size_t>(x.shape[2])};
    Pointers<T> pointers;
    for (int r = 0; r < count; ++r) pointers.rows[r] = all[rows[r]];
    return pointers;
  }

  int count;
  int rows[kMaxChunkRows];  // of x and y
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
