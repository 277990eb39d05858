#include "optimized/matrix.h"
#include "optimized/tiles.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

struct FloatProduct {
  static constexpr TileLimits kTile = kFloatTile;
  using Sum = F32;

  Rows<F32> weights;
  int depth;
  const float* const* rows;
  Rows<float> start, sums;

  const float* Operands(int row) const { return rows[row]; }
  Sum Start(int row, int column) const { return Load(start[row] + column); }
  static F32 Broadcast(float x) { return Splat<F32>(x); }
  static Sum Step(Sum sum, F32 w, F32 x) { return MulAdd(w, x, sum); }
  void Finish(int row, int column, Sum sum) const { Store(sums[row] + column, sum); }
};

}  // namespace

FloatMatrix::FloatMatrix(const MatrixShape& shape, Memory& memory)
    : shape_(shape),
      panels_(TakeRows<F32>(memory.persistent, shape.panels(), size_t{2} * shape.depth)),
      backward_(memory.persistent.Take<bool>()) {}

void FloatMatrix::Pack(int block, const lockstep_tensor& weights) {
  const auto* value = static_cast<const float*>(weights.data);
  const int depth = shape_.depth;
  for (int i = 0; i < shape_.Extent(block); ++i) {
    const int output = block * shape_.block_width + i;
    float* column = reinterpret_cast<float*>(panels_[output / kPanel]) + output % kPanel;
    const bool padding = i >= shape_.height;
    for (int k = 0; k < depth; ++k) Store(column + k * kPanel, padding ? 0.0f : *value++);
  }
  *backward_ = false;
}

void FloatMatrix::Multiply(const float* const* rows, int count, Rows<float> start,
                           Rows<float> sums) {
  *backward_ = !*backward_;
  MultiplyTiles(FloatProduct{panels_, shape_.depth, rows, start, sums}, count, shape_.panels(),
                *backward_);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
