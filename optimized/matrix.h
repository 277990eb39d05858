// Packed weight matrices, which multiply many rows at once.
#pragma once

#include <cstdint>

#include "models/lockstep_port.h"
#include "optimized/matrix_shape.h"
#include "optimized/set_aside.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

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

  // Every block must be packed, in any order, before the matrix is used. Each weight is XORed with
  // `flip`.
  void Pack(int block, const lockstep_tensor& weights, uint8_t flip = 0);

  // `vector_at(k)` gives the row's elements from k on, as an I8.
  template <typename VectorAt>
  void SetRow(int row, int32_t zero_point, VectorAt vector_at) {
    const int32_t offset =
        set_aside_.in_use() ? Encode<ShortDot>(row, vector_at) : Encode<Dot>(row, vector_at);
    terms_[row] = {offset, zero_point};
  }

  // sums[r] = weights * (row r - its zero point), exactly, for the first `count` rows set.
  void Multiply(int count, Rows<int32_t> sums);
  // The same for rows that lie in memory.
  void Multiply(const int8_t* const* rows, int count, int32_t zero_point, Rows<int32_t> sums);

  // Takes each 16-bit row as two 8-bit rows, its high and then its low bytes. So the 8-bit tiles
  // serve, and their 32-bit sums cannot overflow.
  void Multiply(const int16_t* const* rows, int count, Rows<int32_t> sums);

 private:
  struct RowTerms {
    int32_t offset, zero_point;
  };
  template <typename Steps>
  struct Product;

  // Returns what the row adds to every output.
  template <typename Steps, typename VectorAt>
  int32_t Encode(int row, VectorAt vector_at) {
    auto* operands = reinterpret_cast<Steps::Operand*>(operands_[row]);
    const int depth = shape_.depth;
    I32 offset{};
    for (int k = 0; k < depth; k += kVectorBytes, operands += kLanes) {
      offset += Steps::Encode(vector_at(k), depth - k, operands);
    }
    return SumOfLanes(offset);
  }
  template <typename Steps>
  void MultiplyWith(int count, Rows<int32_t> sums);

  MatrixShape shape_;
  Rows<I8> panels_;
  int32_t* weight_sums_;  // of each output
  bool* backward_;
  Rows<Dot::Operand> operands_;
  RowTerms* terms_;
  SetAside set_aside_;
  int packed_blocks_ = 0;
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

  // For one block with a scale for each output, padded as the sums are.
  void Multiply(const float* const* rows, int count, Rows<float> start, const float* scales,
                Rows<float> sums);

 private:
  // The integer sums take the place of the floats that they become.
  void MultiplyLevels(const float* const* rows, int count, Rows<float> sums);
  void Quantize(int row, const float* values);

  Int8Matrix matrix_;
  float* weight_scales_;
  float* row_scales_;
};

}  // namespace lockstep::optimized::LOCKSTEP_ISA
