#include <cstring>

#include "optimized/matrix.h"
#include "optimized/tiles.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

constexpr int kQuad = 4;  // weights of one output that share a lane

struct Int8Product : Dot {
  Rows<I8> weights;
  int depth;  // in quads
  Rows<Operand> operands;
  const Int8Matrix::RowTerms* terms;
  const int32_t* weight_sums;
  Rows<int32_t> sums;

  const Operand* Operands(int row) const { return operands[row]; }
  Sum Start(int row, int column) const {
    return From(terms[row].offset - Load(weight_sums + column) * terms[row].zero_point);
  }
  void Finish(int row, int column, Sum sum) const { Store(sums[row] + column, Total(sum)); }
};

}  // namespace

Int8Matrix::Int8Matrix(const MatrixShape& shape, Memory& memory)
    : shape_(shape),
      panels_(
          TakeRows<I8>(memory.persistent, shape.panels(), size_t{2} * CeilDiv(shape.depth, kQuad))),
      weight_sums_(memory.persistent.Take<int32_t>(shape.width())),
      backward_(memory.persistent.Take<bool>()),
      operands_(TakeRows<Dot::Operand>(memory.scratch, shape.max_rows,
                                       RoundUp(shape.depth, kVectorBytes) / kQuad)),
      terms_(memory.scratch.Take<RowTerms>(shape.max_rows)) {}

void Int8Matrix::Pack(int block, const lockstep_tensor& weights) {
  const auto* values = static_cast<const int8_t*>(weights.data);
  const int padded_depth = RoundUp(shape_.depth, kQuad);
  for (int i = 0; i < shape_.Extent(block); ++i) {
    const int output = block * shape_.block_width + i;
    int8_t* column = reinterpret_cast<int8_t*>(panels_[output / kPanel]) + output % kPanel * kQuad;
    const int depth = i < shape_.height ? shape_.depth : 0;
    const int whole = depth - depth % kQuad;
    for (int k = 0; k < whole; k += kQuad) std::memcpy(column + k * kPanel, values + k, kQuad);
    for (int k = whole; k < padded_depth; k += kQuad) Store(column + k * kPanel, int32_t{0});
    for (int k = whole; k < depth; ++k) column[whole * kPanel + k - whole] = values[k];
    int32_t sum = 0;
    for (int k = 0; k < depth; ++k) sum += values[k];
    weight_sums_[output] = sum;
    values += depth;
  }
  *backward_ = false;
}

void Int8Matrix::Multiply(int count, Rows<int32_t> sums) {
  const Int8Product product{{},           panels_, CeilDiv(shape_.depth, kQuad), operands_, terms_,
                            weight_sums_, sums};
  *backward_ = !*backward_;
  MultiplyTiles(product, count, shape_.panels(), *backward_);
}

void Int8Matrix::Multiply(const int8_t* const* rows, int count, int32_t zero_point,
                          Rows<int32_t> sums) {
  for (int r = 0; r < count; ++r) {
    const RowGroups groups(rows[r], shape_);
    SetRow(r, zero_point, [&](int k) { return Load(groups.At(k)); });
  }
  Multiply(count, sums);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
