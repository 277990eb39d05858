// The walk over batch rows and steps that every RNN and LSTM kernel shares.
//
// Batch rows are independent, so they are taken a block at a time. W * x does not depend on the
// state, so it is one matrix product for a chunk of steps. Scratch memory holds one chunk, however
// long the sequence or large the batch.
#pragma once

#include <algorithm>
#include <cstring>

#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "optimized/matrix.h"
#include "optimized/memory.h"
#include "optimized/paths.h"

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

// One block of batch rows in scratch memory, each padded with zeros for whole vectors.
template <typename T>
class BlockRows {
 public:
  BlockRows(const lockstep_sequence& s, int width, Memory& memory)
      : width_(width),
        rows_(TakeRows<T>(memory.scratch, BatchRows(s), RoundUp(width, kVectorBytes))) {}

  T* operator[](int row) const { return rows_[row]; }
  Rows<T> rows() const { return rows_; }
  const T* const* pointers() const { return pointers_; }  // after Clear or Read

  void Clear(int count) {
    std::memset(rows_.data, 0, count * rows_.stride * sizeof(T));
    for (int r = 0; r < count; ++r) pointers_[r] = rows_[r];
  }
  void Read(const lockstep_tensor& state, int first, int count) {
    Clear(count);
    for (int r = 0; r < count; ++r) std::memcpy(rows_[r], RowOf(state, first + r), Bytes());
  }
  void Write(const lockstep_tensor& state, int first, int count) const {
    for (int r = 0; r < count; ++r) WriteRow(r, RowOf(state, first + r));
  }
  void WriteRow(int row, T* to) const { std::memcpy(to, rows_[row], Bytes()); }

 private:
  size_t Bytes() const { return width_ * sizeof(T); }
  T* RowOf(const lockstep_tensor& tensor, int row) const {
    return static_cast<T*>(tensor.data) + static_cast<size_t>(row) * width_;
  }

  int width_;
  Rows<T> rows_;
  const T* pointers_[kMaxBatchRows];
};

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

// Runs the batch rows from `first` through all steps, starting from and updating the state h.
//   multiply_inputs(chunk) comes before the chunk's steps.
//   step(offset) advances `h` by the step whose `count` rows start at `offset` in the chunk.
template <typename T, typename MultiplyInputs, typename Step>
void RunSteps(const lockstep_op& op, int first, int count, BlockRows<T>& h,
              MultiplyInputs multiply_inputs, Step step) {
  const lockstep_sequence& s = op.sequence;
  const Rows<T> y{static_cast<T*>(s.y.data), static_cast<size_t>(s.y.shape[2])};
  const int chunk_steps = kMaxChunkRows / count;
  h.Read(s.h, first, count);
  for (int begin = 0; begin < s.steps; begin += chunk_steps) {
    Chunk chunk;
    chunk.count = 0;
    for (int done = begin; done < std::min(begin + chunk_steps, s.steps); ++done) {
      const int t = op.direction.backward ? s.steps - 1 - done : done;
      for (int r = 0; r < count; ++r) chunk.rows[chunk.count++] = RowIndex(s, first + r, t);
    }
    multiply_inputs(chunk);
    for (int offset = 0; offset < chunk.count; offset += count) {
      step(offset);
      for (int r = 0; r < count; ++r)
        h.WriteRow(r, y[chunk.rows[offset + r]] + op.direction.y_offset);
    }
  }
  h.Write(s.h, first, count);
}

// Calls run(first, count) for each block of batch rows.
template <typename Run>
void ForEachBlock(const lockstep_sequence& s, Run run) {
  for (int first = 0; first < s.batch; first += kMaxBatchRows) {
    run(first, std::min(s.batch - first, int{kMaxBatchRows}));
  }
}

// The label of the blocking that a sequence needs.
inline const char* SequencePath(const lockstep_sequence& s) {
  if (s.batch == 0 || s.steps == 0) return path::kEmpty;
  if (s.batch > kMaxBatchRows) return path::kBatchBlocks;
  return s.steps > kMaxChunkRows / s.batch ? path::kStepChunks : path::kOneChunk;
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
