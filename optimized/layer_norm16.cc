#include "optimized/layer_norm16.h"

#include <algorithm>

#include "optimized/cell16.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

struct Moments {
  int64_t sum, squares;
};

int64_t WideTotal(I32 lanes) {
  int64_t total = 0;
  for (int lane = 0; lane < kLanes; ++lane) total += lanes[lane];
  return total;
}

// The squares are summed in two halves of 16 bits, which fit 32-bit lanes for the widest row.
Moments SumRow(const int16_t* values, int count) {
  I32 sum{}, low{}, high{};
  for (int j = 0; j < count; j += 2 * kLanes) {
    for (const I32 v : LoadWide(values + j).part) {
      const I32 square = v * v;
      sum += v;
      low += square & 0xFFFF;
      high += square >> 16;
    }
  }
  return {WideTotal(sum), WideTotal(low) + (WideTotal(high) << 16)};
}

}  // namespace

// 10000 times the scale is LiteRT's stand-in for a variance below 1. The 12 gives Q3.12.
LayerNorm16::LayerNorm16(float weight_scale)
    : variance_floor_(std::max(1, TruncateUpTo(10000 * weight_scale, INT32_MAX))) {
  const Ratio scale = SplitRatio(weight_scale);
  output_ = Rescaler(Ratio{scale.mantissa, scale.exponent + 12});
}

void LayerNorm16::Apply(int16_t* values, const int16_t* weights, const int32_t* bias,
                        int count) const {
  constexpr int kOne = 1 << 20;  // the mean has 10 fraction bits (1024 = 2^10), its square 20
  const Moments moments = SumRow(values, count);
  const int64_t mean = 1024 * moments.sum / count;
  const int64_t variance = (moments.squares * (kOne / count) - mean * mean) / kOne;
  const Rescaler normalize(
      InverseSqrt(variance < 1 ? variance_floor_ : static_cast<int32_t>(variance)));
  const Rescaler output = output_;
  for (int j = 0; j < count; j += 2 * kLanes) {
    auto v = LoadWide(values + j);
    const auto weight = LoadWide(weights + j);
    for (int half = 0; half < 2; ++half) {
      const I32 normal = normalize.BelowOne((v[half] << 10) - static_cast<int32_t>(mean));
      v[half] = output(ShiftAway(normal * weight[half] + Load(bias + j + half * kLanes), 10));
    }
    Store(values + j, Narrow(v[0], v[1]));
  }
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
