#include <algorithm>

#include "optimized/activation.h"
#include "optimized/matrix.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

// The smallest interval that holds the row and zero. Comparing integers has the shorter latency. As
// signed numbers, the largest bits are the highest float's; as unsigned ones, the lowest float's.
Range<float> Extent(const RowGroups<float>& groups, int depth) {
  const auto max = [](auto a, auto b) { return Max(a, b); };
  const auto max_of = [](const auto& v) { return Max(Max(v[0], v[1]), Max(v[2], v[3])); };
  U32 low = Splat<U32>(As<uint32_t>(-0.0f));
  I32 high{};
  for (int k = 0; k < depth; k += kVectorBytes) {
    low = Max(low, max_of(LoadAs<Parts<U32, 4>>(groups.At(k))));
    high = Max(high, max_of(LoadAs<Parts<I32, 4>>(groups.At(k))));
  }
  return {As<F32>(Reduce(low, max))[0], As<F32>(Reduce(high, max))[0]};
}

struct Quantization {
  float step, inverse;
  int32_t zero_point;
};

Quantization Symmetric(Range<float> extent) {
  const float magnitude = std::max(-extent.low, extent.high);
  return {magnitude / 127, 127 / magnitude, 0};
}

Quantization Asymmetric(Range<float> extent) {
  const double span = double{extent.high} - extent.low;
  const double inverse = 255 / span;
  const double below_zero = -extent.low * inverse;  // in [0, 255], or NaN for an infinite row
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive, and lround would be a call
  const int32_t levels_below = below_zero > 0 ? static_cast<int32_t>(below_zero + 0.5) : 0;
  return {static_cast<float>(span * (1.0 / 255)), static_cast<float>(inverse), levels_below - 128};
}

}  // namespace

void HybridMatrix::Quantize(int row, const float* values) {
  const RowGroups groups(values, matrix_.shape());
  const Range extent = Extent(groups, matrix_.shape().depth);
  Quantization q{1, 1, 0};
  if (extent.low <= 0 && extent.high >= 0 && extent.low != extent.high) {
    q = matrix_.shape().asymmetric ? Asymmetric(extent) : Symmetric(extent);
  }
  row_scales_[row] = q.step;
  const auto level = [q](F32 v) {
    const F32 rounded = MulAdd(v, Splat<F32>(q.inverse), Splat<F32>(kRounder));
    return As<I32>(rounded) - (As<int32_t>(kRounder) - q.zero_point);
  };
  matrix_.SetRow(row, q.zero_point, [&](int k) {
    const auto v = LoadAs<Parts<F32, 4>>(groups.At(k));
    return Narrow(level(v[0]), level(v[1]), level(v[2]), level(v[3]));
  });
}

void HybridMatrix::MultiplyLevels(const float* const* rows, int count, Rows<float> sums) {
  for (int r = 0; r < count; ++r) Quantize(r, rows[r]);
  matrix_.Multiply(count, sums.As<int32_t>());
}

void HybridMatrix::Multiply(const float* const* rows, int count, Rows<float> start,
                            const float* scales, Rows<float> sums) {
  MultiplyLevels(rows, count, sums);
  for (int r = 0; r < count; ++r) {
    for (int j = 0; j < matrix_.shape().block_width; j += kLanes) {
      const F32 scale = Load(scales + j) * row_scales_[r];
      Store(sums[r] + j, MulAdd(ToFloat(LoadAs<I32>(sums[r] + j)), scale, Load(start[r] + j)));
    }
  }
}

void HybridMatrix::Multiply(const float* const* rows, int count, Rows<float> start,
                            Rows<float> sums) {
  MultiplyLevels(rows, count, sums);
  const int width = matrix_.shape().block_width;
  for (int r = 0; r < count; ++r) {
    const float* addend = start[r];
    float* sum = sums[r];
    for (int block = 0; block < matrix_.shape().blocks; ++block, addend += width, sum += width) {
      const F32 scale = Splat<F32>(row_scales_[r] * weight_scales_[block]);
#pragma unroll 2
      for (int j = 0; j < width; j += kLanes) {
        Store(sum + j, MulAdd(ToFloat(LoadAs<I32>(sum + j)), scale, Load(addend + j)));
      }
    }
  }
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
