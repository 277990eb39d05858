#include <cstring>
#include <span>

#include "optimized/matrix.h"
#include "optimized/tiles.h"

namespace lockstep::optimized::LOCKSTEP_ISA {

template <typename Steps>
struct Int8Matrix::Product : Steps {
  using typename Steps::Operand;
  using Sum = I32;

  Rows<I8> weights;
  int depth;  // in quads
  Rows<Dot::Operand> operands;
  const RowTerms* terms;
  const int32_t *weight_sums, *corrections;
  Rows<int32_t> sums;

  const Operand* Operands(int row) const { return reinterpret_cast<Operand*>(operands[row]); }
  Sum Start(int row, int column) const {
    const I32 offset =
        std::is_same_v<Steps, Dot> ? Splat<I32>(terms[row].offset) : Load(corrections + column);
    return offset - Load(weight_sums + column) * terms[row].zero_point;
  }
  void Finish(int row, int column, Sum sum) const { Store(sums[row] + column, sum); }
};

Int8Matrix::Int8Matrix(const MatrixShape& shape, Memory& memory)
    : shape_(shape),
      panels_(TakeRows<I8>(memory.persistent, shape.panels(), size_t{2} * shape.quads())),
      weight_sums_(memory.persistent.Take<int32_t>(shape.width())),
      backward_(memory.persistent.Take<bool>()),
      operands_(TakeRows<Dot::Operand>(memory.scratch, shape.max_rows,
                                       RoundUp(shape.depth, kVectorBytes) / kQuad)),
      terms_(memory.scratch.Take<RowTerms>(shape.max_rows)),
      set_aside_(shape, memory) {}

void Int8Matrix::Pack(int block, const lockstep_tensor& weights, uint8_t flip) {
  const auto* values = static_cast<const int8_t*>(weights.data);
  const int padded_depth = RoundUp(shape_.depth, kQuad);
  for (int i = 0; i < shape_.Extent(block); ++i) {
    const int output = block * shape_.block_width + i;
    int8_t* column = reinterpret_cast<int8_t*>(panels_[output / kPanel]) + output % kPanel * kQuad;
    const int depth = i < shape_.height ? shape_.depth : 0;
    const int whole = depth - depth % kQuad;
    for (int k = 0; k < whole; k += kQuad)
      Store(column + k * kPanel, LoadAs<uint32_t>(values + k) ^ flip * 0x01010101u);
    for (int k = whole; k < padded_depth; k += kQuad) Store(column + k * kPanel, int32_t{0});
    for (int k = whole; k < depth; ++k)
      column[whole * kPanel + k - whole] = static_cast<int8_t>(values[k] ^ flip);
    int32_t sum = 0;
    for (int k = 0; k < depth; ++k) sum += static_cast<int8_t>(values[k] ^ flip);
    weight_sums_[output] = sum;
    values += depth;
  }
  *backward_ = false;
  if (++packed_blocks_ % shape_.blocks != 0) return;
  if (SetAside::kPossible) set_aside_.TryOn(shape_, panels_);
  for (I8& w : std::span(panels_[0], panels_[shape_.panels()])) w = Dot::Arrange(w);
}

template <typename Steps>
void Int8Matrix::MultiplyWith(int count, Rows<int32_t> sums) {
  const Product<Steps> product{{},     panels_,      shape_.quads(),           operands_,
                               terms_, weight_sums_, set_aside_.corrections(), sums};
  *backward_ = !*backward_;
  MultiplyTiles(product, count, shape_.panels(), *backward_);
}

void Int8Matrix::Multiply(int count, Rows<int32_t> sums) {
  if (!set_aside_.in_use()) return MultiplyWith<Dot>(count, sums);
  MultiplyWith<ShortDot>(count, sums);
  set_aside_.AddProducts(operands_.As<const uint8_t>(), count, sums);
}

void Int8Matrix::Multiply(const int8_t* const* rows, int count, int32_t zero_point,
                          Rows<int32_t> sums) {
  for (int r = 0; r < count; ++r) {
    const RowGroups groups(rows[r], shape_);
    SetRow(r, zero_point, [&](int k) { return Load(groups.At(k)); });
  }
  Multiply(count, sums);
}

void Int8Matrix::Multiply(const int16_t* const* rows, int count, Rows<int32_t> sums) {
  for (int r = 0; r < count; ++r) {
    const RowGroups groups(rows[r], shape_);
    const auto set_bytes = [&](int row, int32_t zero_point, auto byte_of) {
      SetRow(row, zero_point, [&](int k) {
        const auto v = LoadAs<Parts<I16, 2>>(groups.At(k));
        return Narrow(byte_of(v[0]), byte_of(v[1]));
      });
    };
    set_bytes(2 * r, 0, [](I16 v) -> I16 { return v >> 8; });
    set_bytes(2 * r + 1, -128, [](I16 v) -> I16 { return (v & 255) - 128; });
  }
  Multiply(2 * count, sums);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
