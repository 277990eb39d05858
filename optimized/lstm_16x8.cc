// LSTM with 16-bit activations and 8-bit weights, bit for bit as in tflite-micro.
#include <algorithm>

#include "optimized/activation.h"
#include "optimized/activation_table.h"
#include "optimized/cell16.h"
#include "optimized/gates.h"
#include "optimized/matrix.h"
#include "optimized/recurrence.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

I32 Saturate16(I32 a) { return Clamp(a, INT16_MIN, INT16_MAX); }

I32 LoadCells(const int16_t* from) {
  return __builtin_convertvector(LoadAs<Vector<int16_t, kLanes>>(from), I32);
}

// The lanes must fit 16 bits.
void StoreCells(int16_t* to, I32 a) {
  Store(to, __builtin_convertvector(a, Vector<int16_t, kLanes>));
}

class Int16Product {
 public:
  Int16Product(const MatrixShape& shape, Memory& memory)
      : matrix_(WithTwiceTheRows(shape), memory),
        scales_(memory.persistent.Take<Scale>(kGates)),
        addends_(memory.persistent.Take<int64_t>(shape.width())),
        sums_(TakeRows<int32_t>(memory.scratch, 2 * shape.max_rows, shape.width() + kPanel)) {}

  void Pack(int gate, const lockstep_tensor& weights, float row_scale,
            const lockstep_tensor& bias) {
    matrix_.Pack(gate, weights);
    // 4096 = 2^12 gives Q3.12. The mantissa is then rounded from Q0.31 to Q0.15.
    const Ratio ratio = SplitRatio(double{weights.scale} * row_scale * 4096);
    const Scale scale{std::min(((ratio.mantissa >> 15) + 1) >> 1, 32767),
                      std::max(15 - ratio.exponent, 0)};
    scales_[gate] = scale;
    const int width = matrix_.shape().block_width;
    int64_t* addends = addends_ + static_cast<size_t>(gate) * width;
    CopyPadded(bias, addends, width);
    const uint64_t half = (uint64_t{1} << scale.shift) >> 1;
    for (int j = 0; j < width; ++j) {
      addends[j] = static_cast<int64_t>(static_cast<uint64_t>(addends[j]) * scale.factor + half);
    }
  }

  void Multiply(const int16_t* const* rows, int count) { matrix_.Multiply(rows, count, sums_); }

  // The product plus the bias in Q3.12, saturated, for a vector of cells from j on.
  I32 Rescaled(int row, int gate, int j) const {
    const int column = gate * matrix_.shape().block_width + j;
    const Scale scale = scales_[gate];
    const auto high = Widen<int64_t>(Load(sums_[2 * row] + column));
    const auto low = Widen<int64_t>(Load(sums_[2 * row + 1] + column));
    auto sum = LoadAs<Parts<I64, 2>>(addends_ + column);
    const I64 low_factor = Widen<int64_t>(Splat<I32>(scale.factor))[0];
    const I64 high_factor = Widen<int64_t>(Splat<I32>(scale.factor << 8))[0];
    for (int half = 0; half < 2; ++half) {
      sum[half] += high[half] * high_factor + low[half] * low_factor;
      sum[half] = Clamp<I64>(sum[half] >> scale.shift, INT16_MIN, INT16_MAX);
    }
    return __builtin_convertvector(__builtin_bit_cast(Vector<int64_t, kLanes>, sum), I32);
  }

 private:
  struct Scale {
    int32_t factor;  // of 15 bits
    int shift;
  };

  static MatrixShape WithTwiceTheRows(MatrixShape shape) {
    shape.max_rows *= 2;
    return shape;
  }

  Int8Matrix matrix_;
  Scale* scales_;
  int64_t* addends_;  // bias * factor, plus the half that rounds the shift
  Rows<int32_t> sums_;
};

struct Scaling {
  Rescaler update, hidden;
  int cell_bits;  // before the point
  Range<int32_t> cell_range;
};

class Int16LstmKernel : public Recurrence<int16_t> {
 public:
  Int16LstmKernel(const lockstep_op& op, Memory& memory)
      : Recurrence(op, memory),
        w_(InputShape(op, kGates, s_.x), memory),
        r_(RecurrentShape(op, kGates), memory),
        scaling_(memory.persistent.Take<Scaling>()),
        table_(memory.persistent.Take<ActivationTable>()) {}

  void Pack() {
    for (int g = 0; g < kGates; ++g) {
      w_.Pack(g, lstm_.gates[g].w, s_.x.scale, lstm_.gates[g].bias);
      r_.Pack(g, lstm_.gates[g].r, s_.h.scale, {});
    }
    table_->Fill();
    *scaling_ = {Rescaler(kGateProductScale / lstm_.c.scale),
                 Rescaler(kGateProductScale / s_.h.scale),
                 CellIntegerBits(lstm_),
                 {INT16_MIN, INT16_MAX}};
    // Unlike in LiteRT, a positive clip whose code is 0 still clips.
    if (lstm_.cell_clip > 0) scaling_->cell_range = {-CellClipCode(lstm_), CellClipCode(lstm_)};
  }

  void MultiplyInputs(const Chunk& chunk) {
    w_.Multiply(chunk.In<int16_t>(s_.x).rows, chunk.count);
  }
  void MultiplyState(int /*offset*/, int count) { r_.Multiply(h_.pointers(), count); }
  void UpdateOutputs(int offset, int count) {
    for (int r = 0; r < count; ++r) UpdateRow(offset + r, r);
  }

 private:
  void UpdateRow(int input_row, int row) {
    const Scaling scaling = *scaling_;
    for (int j = 0; j < s_.cells; j += kLanes) {
      I32 gates[kGates];
      for (int g = 0; g < kGates; ++g) {
        const I32 sum = Saturate16(w_.Rescaled(input_row, g, j) + r_.Rescaled(row, g, j));
        gates[g] = g == kCell ? table_->Tanh(sum, 3) : table_->Sigmoid(sum);
      }
      constexpr Ratio kQ15 = {1 << 30, -14};  // 1/2 * 2^-14, the scale of Q0.15
      const I32 kept = Saturate16(Rescaler(kQ15)(gates[kForget] * LoadCells(c_[row] + j)));
      const I32 added = Saturate16(scaling.update(gates[kInput] * gates[kCell]));
      const I32 c = Clamp(kept + added, scaling.cell_range.low, scaling.cell_range.high);
      const I32 h = scaling.hidden(gates[kOutput] * table_->Tanh(c, scaling.cell_bits));
      StoreCells(c_[row] + j, c);
      StoreCells(h_[row] + j, Saturate16(h));
    }
  }

  Int16Product w_, r_;
  Scaling* scaling_;
  ActivationTable* table_;
};

}  // namespace

void Int16Lstm(Request& request) { PerformSequence<Int16LstmKernel>(request); }

}  // namespace lockstep::optimized::LOCKSTEP_ISA
