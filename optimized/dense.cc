// FULLY_CONNECTED, on the matrices of the recurrent kernels.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "models/ops/view.h"
#include "optimized/activation.h"
#include "optimized/codes.h"
#include "optimized/kernel.h"
#include "optimized/matrix.h"
#include "optimized/paths.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

constexpr int kBlockRows = 48;  // a multiple of every tile's

// Takes the rows of x a block at a time, so that scratch memory does not grow with them.
template <typename T>
class RowBlocks {
 protected:
  explicit RowBlocks(const lockstep_op& op)
      : op_(op),
        dense_(op.dense),
        width_(RoundUp(dense_.outputs, kVectorBytes)),
        block_(std::min(dense_.rows, int{kBlockRows})) {}

  MatrixShape Shape(int rows_per_row = 1) const {
    return {.blocks = 1,
            .height = dense_.outputs,
            .depth = dense_.inputs,
            .block_width = RoundUp(dense_.outputs, kLanes),
            .max_rows = rows_per_row * block_,
            .padded_rows = false,
            .asymmetric = IsAsymmetric(op_.mode)};
  }

  float WeightScale(int output) const {
    return op_.channels.count > 0 ? op_.channels.scales[std::min(output, dense_.outputs - 1)]
                                  : dense_.w.scale;
  }

  // `multiply` gets the rows of a block, and then `store_row` each one's number and place in y.
  const char* ForEachBlock(auto multiply, auto store_row) const {
    for (int first = 0; first < dense_.rows; first += block_) {
      const int count = std::min(block_, dense_.rows - first);
      const T* rows[kBlockRows];
      for (int r = 0; r < count; ++r)
        rows[r] = Row<const T>(dense_.x, first + r, dense_.inputs).data();
      multiply(rows, count);
      for (int r = 0; r < count; ++r)
        store_row(r, Row<T>(dense_.y, first + r, dense_.outputs).data());
    }
    return dense_.rows == 0        ? path::kEmpty
           : dense_.rows == block_ ? path::kOneChunk
                                   : path::kBatchBlocks;
  }

  // `results(j)` gives one or more vectors of outputs from j on.
  void StoreRow(T* y, auto results) const {
    constexpr int kStep = sizeof(results(0)) / sizeof(T);
    int j = 0;
    for (; j + kStep <= dense_.outputs; j += kStep) Store(y + j, results(j));
    if (j == dense_.outputs) return;
    const auto last = results(j);
    std::memcpy(y + j, &last, (dense_.outputs - j) * sizeof(T));
  }

  const lockstep_op& op_;
  const lockstep_dense& dense_;
  const int width_, block_;
};

template <typename Matrix>
class FloatDense : RowBlocks<float> {
 public:
  FloatDense(const lockstep_op& op, Memory& memory)
      : RowBlocks(op),
        w_(Shape(), memory),
        scales_(memory.persistent.Take<float>(kIsHybrid ? width_ : 0)),
        bias_(memory.persistent.Take<float>(width_)),
        sums_(TakeRows<float>(memory.scratch, block_, width_)) {}

  void Pack() {
    w_.Pack(0, dense_.w);
    CopyPadded(dense_.bias, bias_, width_);
    for (int j = 0; kIsHybrid && j < width_; ++j) scales_[j] = WeightScale(j);
  }

  const char* Run() {
    return ForEachBlock([&](const float* const* rows, int count) { Multiply(rows, count); },
                        [&](int row, float* y) { StoreActivated(sums_[row], y); });
  }

 private:
  static constexpr bool kIsHybrid = std::is_same_v<Matrix, HybridMatrix>;

  void Multiply(const float* const* rows, int count) {
    if constexpr (kIsHybrid) {
      w_.Multiply(rows, count, {bias_, 0}, scales_, sums_);
    } else {
      w_.Multiply(rows, count, {bias_, 0}, sums_);
    }
  }

  void StoreActivated(const float* sums, float* y) const {
    const auto store = [&](auto activation) {
      StoreRow(y, [&](int j) { return activation(Load(sums + j)); });
    };
    if constexpr (kIsHybrid) {
      WithActivation(op_.activation, store);
    } else {
      const Range range = ActivationRange<float>(op_.activation, {-kInfinity, kInfinity});
      store([range](F32 v) { return Clamp(v, range.low, range.high); });
    }
  }

  Matrix w_;
  float *scales_, *bias_;
  Rows<float> sums_;
};

// LiteRT's definition multiplies the sum by its ratio in float64, which holds any sum exactly.
template <typename T>
class IntegerDense : RowBlocks<T> {
 public:
  IntegerDense(const lockstep_op& op, Memory& memory)
      : RowBlocks<T>(op),
        w_(this->Shape(sizeof(T)), memory),
        ratios_(memory.persistent.Take<double>(width_)),
        bias_(memory.persistent.Take<double>(width_)),
        sums_(TakeRows<int32_t>(memory.scratch, sizeof(T) * this->block_, width_)) {}

  void Pack() {
    w_.Pack(0, dense_.w, kBias);
    for (int j = 0; j < width_; ++j) {
      ratios_[j] = double{dense_.x.scale} * this->WeightScale(j) / dense_.y.scale;
      bias_[j] = dense_.bias.present && j < dense_.outputs ? BiasAt(j) : 0;
    }
  }

  const char* Run() {
    const Range<T> range = CodeRange<T>(this->op_.activation, dense_.y);
    int32_t offsets[kBlockRows] = {};
    return this->ForEachBlock(
        [&](const T* const* rows, int count) { Multiply(rows, count, offsets); },
        [&](int row, T* y) {
          this->StoreRow(y, [&](int j) {
            Group codes;
            for (int part = 0; part < 4; ++part)
              codes[part] = Steps(row, j + part * kLanes, offsets[row]) + dense_.y.zero_point;
            return NarrowGroup(codes, range);
          });
        });
  }

 private:
  using RowBlocks<T>::dense_, RowBlocks<T>::width_;
  using Doubles = Vector<double, kLanes / 2>;
  static constexpr int kBias = std::is_signed_v<T> ? 0 : 128;  // makes the codes signed

  double BiasAt(int j) const {
    const auto* bytes = static_cast<const std::byte*>(dense_.bias.data);
    return dense_.bias.type == LOCKSTEP_INT64
               ? static_cast<double>(LoadAs<int64_t>(bytes + j * sizeof(int64_t)))
               : LoadAs<int32_t>(bytes + j * sizeof(int32_t));
  }

  // `offsets` gets what the weights' zero point takes from every output of a row.
  void Multiply(const T* const* rows, int count, int32_t* offsets) {
    if constexpr (sizeof(T) == 2) {
      w_.Multiply(rows, count, sums_);
    } else {
      const int32_t x_zero = dense_.x.zero_point - kBias, w_zero = dense_.w.zero_point - kBias;
      for (int r = 0; r < count; ++r) {
        const RowGroups groups(rows[r], w_.shape());
        w_.SetRow(r, x_zero,
                  [&](int k) { return LoadAs<I8>(groups.At(k)) ^ static_cast<int8_t>(kBias); });
        I32 total = {};
        for (int k = 0; w_zero != 0 && k < dense_.inputs; k += kVectorBytes) {
          const Group codes = LoadWide(groups.At(k));
          total += codes[0] + codes[1] + codes[2] + codes[3];
        }
        offsets[r] =
            ((SumOfLanes(total) - Splat<I32>(dense_.x.zero_point) * dense_.inputs) * w_zero)[0];
      }
      w_.Multiply(count, sums_);
    }
  }

  I32 Steps(int row, int j, int32_t offset) const {
    using Integers = Vector<int32_t, kLanes / 2>;
    Parts<Integers, 2> steps;
    for (int half = 0; half < 2; ++half, j += kLanes / 2) {
      const auto sum_of = [&](int of) {
        return __builtin_convertvector(LoadAs<Integers>(sums_[of] + j) - offset, Doubles);
      };
      const Doubles sum =
          sizeof(T) == 2 ? sum_of(2 * row) * 256 + sum_of(2 * row + 1) : sum_of(row);
      steps[half] = RoundAway((sum + LoadAs<Doubles>(bias_ + j)) * LoadAs<Doubles>(ratios_ + j));
    }
    return As<I32>(steps);
  }

  Int8Matrix w_;
  double *ratios_, *bias_;
  Rows<int32_t> sums_;
};

}  // namespace

void Dense(Request& request) {
  switch (request.op.mode) {
    case LOCKSTEP_FC_FLOAT:
      return Perform<FloatDense<FloatMatrix>>(request);
    case LOCKSTEP_FC_UINT8:
      return Perform<IntegerDense<uint8_t>>(request);
    case LOCKSTEP_FC_INT8:
      return Perform<IntegerDense<int8_t>>(request);
    case LOCKSTEP_FC_16X8:
      return Perform<IntegerDense<int16_t>>(request);
    default:
      return Perform<FloatDense<HybridMatrix>>(request);
  }
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
