// start + W * x + A * aux, for a chunk of a float or hybrid sequence.
#pragma once

#include "optimized/sequence.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

template <typename Matrix>
class InputProduct {
 public:
  // The rows of sums lie `stride` apart.
  InputProduct(const lockstep_op& op, int gates, size_t stride, Memory& memory)
      : x_(op.sequence.x),
        aux_(op.direction.aux),
        w_(InputShape(op, gates, x_), memory),
        a_(InputShape(op, gates, aux_), memory),
        partial_(
            TakeRows<float>(memory.scratch, aux_.present ? ChunkRows(op.sequence) : 0, stride)),
        sums_(TakeRows<float>(memory.scratch, ChunkRows(op.sequence), stride)) {}

  void Pack(int block, const lockstep_tensor& w, const lockstep_tensor& a) {
    w_.Pack(block, w);
    if (aux_.present) a_.Pack(block, a);
  }

  void Multiply(const Chunk& chunk, float* start) {
    w_.Multiply(chunk.In<float>(x_).rows, chunk.count, {start, 0}, aux_.present ? partial_ : sums_);
    if (aux_.present) a_.Multiply(chunk.In<float>(aux_).rows, chunk.count, partial_, sums_);
  }

  Rows<float> From(int row) const { return sums_.From(row); }

 private:
  const lockstep_tensor &x_, &aux_;
  Matrix w_, a_;
  Rows<float> partial_, sums_;
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
