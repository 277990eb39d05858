// LOGISTIC, TANH, QUANTIZE and DEQUANTIZE.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "models/ops/view.h"
#include "optimized/activation.h"
#include "optimized/activation_table.h"
#include "optimized/codes.h"
#include "optimized/kernel.h"
#include "optimized/paths.h"
#include "optimized/rescale.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

using Half = uint16_t;  // its bits

// Calls function(lanes, index) for each vector of `count` elements, of which the first has that
// index. Integers come and go as I32, and floats as F32.
template <typename In, typename Out, typename Function>
[[gnu::flatten]] void Map(const In* a, Out* y, int count, const Function function) {
  const auto map_group = [&](const In* from, Out* to, int index) {
    const auto result = [&](int part) {
      const int at = part * kLanes;
      if constexpr (std::is_same_v<In, float>) {
        return function(Load(from + at), index + at);
      } else if constexpr (std::is_same_v<In, Half>) {
        return function(FromHalves(LoadAs<Halves>(from + at)), index + at);
      } else {
        return function(LoadGroup(from)[part], index + at);
      }
    };
    if constexpr (std::is_same_v<Out, float>) {
      Store(to, Parts<F32, 4>{result(0), result(1), result(2), result(3)});
    } else {
      constexpr Range<Out> kAll = {std::numeric_limits<Out>::min(),
                                   std::numeric_limits<Out>::max()};
      Store(to, NarrowGroup({result(0), result(1), result(2), result(3)}, kAll));
    }
  };
  const int whole = count / kVectorBytes * kVectorBytes;
  for (int i = 0; i < whole; i += kVectorBytes) map_group(a + i, y + i, i);
  if (whole == count) return;
  In tail[kVectorBytes] = {};
  Out results[kVectorBytes];
  std::memcpy(tail, a + whole, (count - whole) * sizeof(In));
  map_group(tail, results, whole);
  std::memcpy(y + whole, results, (count - whole) * sizeof(Out));
}

template <typename In, typename Out>
class UnaryKernel {
 public:
  UnaryKernel(const lockstep_op& op, Memory& memory)
      : op_(op),
        a_(op.unary.a),
        y_(op.unary.y),
        period_(op.channels.count * ChannelRun(op.channels, a_)),
        scales_(memory.persistent.Take<float>(RoundUp(period_, kVectorBytes))),
        zeros_(memory.persistent.Take<int32_t>(RoundUp(period_, kVectorBytes))),
        table_(memory.persistent.Take<ActivationTable>(HasTable())) {}

  // Each element of one period of the channels gets its own scale, so any axis is one flat loop.
  void Pack() {
    if (HasTable()) table_->Fill();
    const int run = ChannelRun(op_.channels, a_);
    for (int i = 0; i < RoundUp(period_, kVectorBytes); ++i) {
      scales_[i] = op_.channels.scales[i % period_ / run];
      zeros_[i] = op_.channels.zero_points[i % period_ / run];
    }
  }

  const char* Run() {
    if (y_.count == 0) return path::kEmpty;
    if constexpr (std::is_same_v<In, Out>) {
      if (IsActivation(op_.mode)) {
        OpOf(op_.mode) == Op::kTanh ? Activate<true>() : Activate<false>();
        return path::kFlat;
      }
    }
    if constexpr (std::is_same_v<In, Half>) {
      MapAll([](F32 v, int) { return v; });
    } else if constexpr (std::is_same_v<In, float> != std::is_same_v<Out, float>) {
      ConvertByScales();
    } else if constexpr (!std::is_same_v<In, float>) {
      MapAll([rescaler = Rescaler(double{a_.scale} / y_.scale), from = a_.zero_point,
              to = y_.zero_point](I32 x, int) { return Bounded(rescaler(x - from)) + to; });
    }
    return period_ > 0 ? path::kByChannels : path::kFlat;
  }

 private:
  bool HasTable() const { return std::is_same_v<In, int16_t> && IsActivation(op_.mode); }

  void MapAll(auto function) const {
    Map(static_cast<const In*>(a_.data), static_cast<Out*>(y_.data), y_.count, function);
  }

  template <bool kTanh>
  void Activate() const {
    const auto f = [](F32 v) { return kTanh ? Tanh(v) : Sigmoid(v); };
    if constexpr (std::is_same_v<In, float>) {
      MapAll([=](F32 v, int) { return f(v); });
    } else if constexpr (sizeof(In) == 1) {
      MapAll(
          [=, scale = a_.scale, inverse = 1 / y_.scale, from = a_.zero_point, to = y_.zero_point](
              I32 x, int) { return RoundAway(f(ToFloat(x - from) * scale) * inverse) + to; });
    } else {
      const Ratio place = TableRatio(kTanh);
      MapAll([=, table = table_](I32 x, int) {
        const I32 product = x * place.mantissa;
        // Adding the half first could overflow.
        const I32 u = place.exponent == 0 ? product : ((product >> (place.exponent - 1)) + 1) >> 1;
        return kTanh ? table->TanhAt(u) : table->SigmoidAt(u);
      });
    }
  }

  // The factor and the right shift that take an int16 to 12288 times its real value.
  Ratio TableRatio(bool tanh) const {
    const int exponent = NearestExponent(a_.scale);
    const double off = std::ldexp(double{a_.scale}, -exponent);
    constexpr double kSlack = 1.0006933874625807;  // 2^0.001
    if (off < kSlack && off > 1 / kSlack && (exponent == -12 || (tanh && exponent == -11)))
      return {3 << (exponent + 12), 0};
    double factor = 12288.0 * a_.scale;
    int shift = 0;
    for (; factor <= 16383.5 && shift < 31; ++shift) factor *= 2;
    return {static_cast<int32_t>(std::min(factor, 2e9)), shift};
  }

  static auto Convert(auto lanes, F32 scale, I32 zero) {
    if constexpr (std::is_same_v<In, float>) {
      return RoundAway(lanes / scale) + zero;
    } else {
      return ToFloat(lanes - zero) * scale;
    }
  }

  void ConvertByScales() const {
    // LiteRT has no per-channel DEQUANTIZE from int16.
    if constexpr (!std::is_same_v<In, int16_t>) {
      for (int start = 0; period_ > 0 && start < y_.count; start += period_) {
        Map(static_cast<const In*>(a_.data) + start, static_cast<Out*>(y_.data) + start, period_,
            [scales = scales_, zeros = zeros_](auto lanes, int at) {
              return Convert(lanes, Load(scales + at), Load(zeros + at));
            });
      }
      if (period_ > 0) return;
    }
    const lockstep_tensor& codes = std::is_same_v<In, float> ? y_ : a_;
    MapAll([scale = Splat<F32>(codes.scale), zero = Splat<I32>(codes.zero_point)](auto lanes, int) {
      return Convert(lanes, scale, zero);
    });
  }

  const lockstep_op& op_;
  const lockstep_tensor &a_, &y_;
  int period_;  // 0 if the quantization is per-tensor
  float* scales_;
  int32_t* zeros_;
  ActivationTable* table_;
};

template <typename In>
void PerformFrom(Request& request) {
  const lockstep_type to = request.op.unary.y.type;
  if (to == LOCKSTEP_FLOAT32) return Perform<UnaryKernel<In, float>>(request);
  if (to == LOCKSTEP_INT8) return Perform<UnaryKernel<In, int8_t>>(request);
  if constexpr (!std::is_same_v<In, int16_t>) {
    if (to == LOCKSTEP_UINT8) return Perform<UnaryKernel<In, uint8_t>>(request);
  }
  Perform<UnaryKernel<In, int16_t>>(request);
}

}  // namespace

void Unary(Request& request) {
  switch (request.op.unary.a.type) {
    case LOCKSTEP_FLOAT16:
      return Perform<UnaryKernel<Half, float>>(request);
    case LOCKSTEP_FLOAT32:
      return PerformFrom<float>(request);
    case LOCKSTEP_UINT8:
      return PerformFrom<uint8_t>(request);
    case LOCKSTEP_INT8:
      return PerformFrom<int8_t>(request);
    default:
      return PerformFrom<int16_t>(request);
  }
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
