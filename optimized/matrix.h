// Packed weight matrices, which multiply many rows at once.
#pragma once

#include <cstdint>
#include <cstring>

#include "models/port/lockstep_port.h"
#include "optimized/memory.h"
#include "optimized/simd/simd.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

inline constexpr int kPanel = 2 * kLanes;  // outputs
inline constexpr int kMaxBlocks = 4;

// A stack of weight tensors, one block for each gate, so that one product serves all gates.
// Zeros pad each block to `block_width` outputs, and the stack to whole panels.
struct MatrixShape {
  int blocks;
  int height, depth;  // of each tensor
  int block_width;    // a multiple of kLanes
  int max_rows;       // that are multiplied at once
  bool padded_rows;   // whether they go on with zeros to a multiple of kVectorBytes elements
  bool asymmetric;    // whether a hybrid matrix gives them a zero point

  int width() const { return RoundUp(blocks * block_width, kPanel); }
  int panels() const { return width() / kPanel; }
  // The outputs from the start of a block to the next block, or to the end.
  int Extent(int block) const {
    return block + 1 < blocks ? block_width : width() - block * block_width;
  }
};

// A row as groups of kVectorBytes elements, the last of which is filled up with zeros.
template <typename T>
class RowGroups {
 public:
  RowGroups(const T* row, const MatrixShape& shape)
      : row_(row), whole_(shape.padded_rows ? INT32_MAX : shape.depth & -kVectorBytes) {
    if (whole_ >= shape.depth) return;
    std::memset(tail_, 0, sizeof(tail_));
    std::memcpy(tail_, row + whole_, (shape.depth - whole_) * sizeof(T));
  }

  const T* At(int first) const { return first < whole_ ? row_ + first : tail_; }

 private:
  const T* row_;
  int whole_;
  T tail_[kVectorBytes];
};

class FloatMatrix {
 public:
  FloatMatrix(const MatrixShape& shape, Memory& memory);

  void Pack(int block, const lockstep_tensor& weights);
  // sums[r] = start[r] + weights * rows[r], over the padded width. They may not overlap.
  void Multiply(const float* const* rows, int count, Rows<float> start, Rows<float> sums);

 private:
  MatrixShape shape_;
  Rows<F32> panels_;
  bool* backward_;
};

class Int8Matrix {
 public:
  Int8Matrix(const MatrixShape& shape, Memory& memory);

  const MatrixShape& shape() const { return shape_; }

  void Pack(int block, const lockstep_tensor& weights);

  // `vector_at(k)` gives the row's elements from k on, as an I8.
  template <typename VectorAt>
  void SetRow(int row, int32_t zero_point, VectorAt vector_at) {
    Dot::Operand* operands = operands_[row];
    const int depth = shape_.depth;
    I32 offset{};
    for (int k = 0; k < depth; k += kVectorBytes, operands += kLanes) {
      // Whatever lies past the row would count in the offset.
      offset += Dot::Encode(vector_at(k) & FirstBytes(depth - k), operands);
    }
    terms_[row] = {SumOfLanes(offset), zero_point};
  }

  // sums[r] = weights * (row r - its zero point), exactly, for the first `count` rows set.
  void Multiply(int count, Rows<int32_t> sums);
  // The same for rows that lie in memory.
  void Multiply(const int8_t* const* rows, int count, int32_t zero_point, Rows<int32_t> sums);

  struct RowTerms {
    int32_t offset, zero_point;
  };

 private:
  MatrixShape shape_;
  Rows<I8> panels_;
  int32_t* weight_sums_;  // of each output
  bool* backward_;
  Rows<Dot::Operand> operands_;
  RowTerms* terms_;
};

// 8-bit weights with the interface of FloatMatrix. Each row is quantized on its own.
class HybridMatrix {
 public:
  HybridMatrix(const MatrixShape& shape, Memory& memory)
      : matrix_(shape, memory),
        weight_scales_(memory.persistent.Take<float>(kMaxBlocks)),
        row_scales_(memory.scratch.Take<float>(shape.max_rows)) {}

  void Pack(int block, const lockstep_tensor& weights) {
    matrix_.Pack(block, weights);
    weight_scales_[block] = weights.scale;
  }
  void Multiply(const float* const* rows, int count, Rows<float> start, Rows<float> sums);

 private:
  void Quantize(int row, const float* values);

  Int8Matrix matrix_;
  float* weight_scales_;
  float* row_scales_;
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
