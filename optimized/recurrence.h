// The state, and the walk over batch rows and steps, that every RNN and LSTM kernel shares.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "optimized/kernel.h"
#include "optimized/paths.h"
#include "optimized/sequence.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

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

// `begin` and `end` count steps in the order in which they are computed.
inline void ListRows(const lockstep_op& op, int first, int count, int begin, int end,
                     Chunk& chunk) {
  const lockstep_sequence& s = op.sequence;
  chunk.count = 0;
  for (int done = begin; done < end; ++done) {
    const int t = op.direction.backward ? s.steps - 1 - done : done;
    for (int r = 0; r < count; ++r) chunk.rows[chunk.count++] = RowIndex(s, first + r, t);
  }
}

// The base of a recurrent kernel, which holds its state for one block of batch rows. It adds:
//   Pack()                         as in kernel.h
//   MultiplyInputs(chunk)          W * x, before the chunk's steps
//   MultiplyState(offset, count)   R * h, for the step whose rows start at `offset` in the chunk
//   UpdateCells(offset, count)     the new c, if that is worth a turn of its own
//   UpdateOutputs(offset, count)   the rest of the step, which ends with the new h
template <typename T, typename Cell = T>
class Recurrence {
 public:
  const lockstep_op& op() const { return op_; }
  void UpdateCells(int /*offset*/, int /*count*/) {}

  void ReadState(int first, int count) {
    h_.Read(s_.h, first, count);
    if (lstm_.c.present) c_.Read(lstm_.c, first, count);
    if (lstm_.projection.present) m_.Clear(count);
  }
  void WriteState(int first, int count) const {
    h_.Write(s_.h, first, count);
    if (lstm_.c.present) c_.Write(lstm_.c, first, count);
  }
  void WriteOutput(const int* rows, int count) const {
    const Rows<T> y{static_cast<T*>(s_.y.data), static_cast<size_t>(s_.y.shape[2])};
    for (int r = 0; r < count; ++r) h_.WriteRow(r, y[rows[r]] + op_.direction.y_offset);
  }

 protected:
  Recurrence(const lockstep_op& op, Memory& memory)
      : op_(op),
        s_(op.sequence),
        lstm_(op.lstm),
        h_(s_, s_.outputs, memory),
        m_(s_, lstm_.projection.present ? s_.cells : 0, memory),
        c_(s_, lstm_.c.present ? s_.cells : 0, memory) {}

  const lockstep_op& op_;
  const lockstep_sequence& s_;
  const lockstep_lstm& lstm_;
  BlockRows<T> h_, m_;  // the output, and what is projected to give it
  BlockRows<Cell> c_;
};

// Runs one kernel, or the two directions of a layer. These take turns within each step, so that
// the processor has the work of one to do while the other waits for its last result.
template <typename Kernel>
void RunSequence(std::span<Kernel> kernels) {
  const lockstep_sequence& s = kernels[0].op().sequence;
  Chunk chunks[2];
  for (int first = 0; first < s.batch; first += kMaxBatchRows) {
    const int count = std::min(s.batch - first, int{kMaxBatchRows});
    const int chunk_steps = kMaxChunkRows / count;
    for (Kernel& kernel : kernels) kernel.ReadState(first, count);
    for (int begin = 0; begin < s.steps; begin += chunk_steps) {
      const int end = std::min(begin + chunk_steps, s.steps);
      for (size_t k = 0; k < kernels.size(); ++k) {
        ListRows(kernels[k].op(), first, count, begin, end, chunks[k]);
        kernels[k].MultiplyInputs(chunks[k]);
      }
      for (int offset = 0; offset < chunks[0].count; offset += count) {
        for (Kernel& kernel : kernels) kernel.MultiplyState(offset, count);
        for (Kernel& kernel : kernels) kernel.UpdateCells(offset, count);
        for (Kernel& kernel : kernels) kernel.UpdateOutputs(offset, count);
        for (size_t k = 0; k < kernels.size(); ++k) {
          kernels[k].WriteOutput(chunks[k].rows + offset, count);
        }
      }
    }
    for (const Kernel& kernel : kernels) kernel.WriteState(first, count);
  }
}

// The label of the blocking that a sequence needs.
inline const char* SequencePath(const lockstep_sequence& s) {
  if (s.batch == 0 || s.steps == 0) return path::kEmpty;
  if (s.batch > kMaxBatchRows) return path::kBatchBlocks;
  return s.steps > kMaxChunkRows / s.batch ? path::kStepChunks : path::kOneChunk;
}

// As Perform, for a recurrent kernel and for the request's other direction, if it has one.
template <typename Kernel>
void PerformSequence(Request& request) {
  const auto perform = [&](std::span<Kernel> kernels) {
    for (Kernel& kernel : kernels) {
      if (request.stage == PackingStage(kernel.op())) kernel.Pack();
    }
    if (request.stage == Stage::kInvoke) RunSequence(kernels);
  };
  request.path = SequencePath(request.op.sequence);
  if (request.other_direction == nullptr) {
    Kernel kernel(request.op, request.memory);
    return perform({&kernel, 1});
  }
  Kernel both[] = {{request.op, request.memory}, {*request.other_direction, request.memory}};
  perform(both);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
