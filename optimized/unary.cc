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

// Calls map_group(from, to, index) for each kVectorBytes of `count` elements.
template <typename In, typename Out>
[[gnu::flatten]] void MapGroups(const In* a, Out* y, int count, const auto map_group) {
  const int whole = count / kVectorBytes * kVectorBytes;
  for (int i = 0; i < whole; i += kVectorBytes) map_group(a + i, y + i, i);
  if (whole == count) return;
  In tail[kVectorBytes] = {};
  Out results[kVectorBytes];
  std::memcpy(tail, a + whole, (count - whole) * sizeof(In));
  map_group(tail, results, whole);
  std::memcpy(y + whole, results, (count - whole) * sizeof(Out));
}

template <typename Out>
void StoreGroup(Out* to, const Group& codes) {
  Store(to, NarrowGroup<Out>(codes,
                             {std::numeric_limits<Out>::min(), std::numeric_limits<Out>::max()}));
}

// Calls function(lanes, index) for each vector of `count` elements, of which the first has that
// index. Integers come and go as I32, and floats as F32.
template <typename In, typename Out>
void Map(const In* a, Out* y, int count, const auto function) {
  MapGroups(a, y, count,
            [function](const In* from, Out* to, int index) __attribute__((always_inline)) {
              const auto result = [&](int part) __attribute__((always_inline)) {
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
                StoreGroup(to, {result(0), result(1), result(2), result(3)});
              }
            });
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
        table_(memory.persistent.Take<ActivationTable>(HasTable())),
        byte_table_(memory.persistent.Take<ByteTable>(kMapsBytes)) {}

  // Each element of one period of the channels gets its own scale, so any axis is one flat loop.
  void Pack() {
    if (HasTable()) table_->Fill();
    if constexpr (kMapsBytes) {
      In codes[256];
      Out results[256];
      for (int byte = 0; byte < 256; ++byte) codes[byte] = static_cast<In>(byte);
      Compute({codes, results, 256});
      *byte_table_ = ByteTable(reinterpret_cast<const int8_t*>(results));
    }
    const int run = ChannelRun(op_.channels, a_);
    for (int i = 0; i < RoundUp(period_, kVectorBytes); ++i) {
      scales_[i] = op_.channels.scales[i % period_ / run];
      zeros_[i] = op_.channels.zero_points[i % period_ / run];
    }
  }

  const char* Run() {
    if (y_.count == 0) return path::kEmpty;
    const Elements all = {static_cast<const In*>(a_.data), static_cast<Out*>(y_.data), y_.count};
    if constexpr (kMapsBytes) {
      MapGroups(all.a, all.y, all.count, [table = byte_table_](const In* from, Out* to, int) {
        Store(to, (*table)(LoadAs<I8>(from)));
      });
    } else {
      Compute(all);
    }
    return period_ > 0 ? path::kByChannels : path::kFlat;
  }

 private:
  static constexpr bool kMapsBytes = sizeof(In) == 1 && sizeof(Out) == 1;

  struct Elements {
    void Apply(auto function) const { Map(a, y, count, function); }

    const In* a;
    Out* y;
    int count;
  };

  bool HasTable() const { return std::is_same_v<In, int16_t> && IsActivation(op_.mode); }

  void Compute(Elements all) const {
    if constexpr (std::is_same_v<In, Out>) {
      if (IsActivation(op_.mode))
        return OpOf(op_.mode) == Op::kTanh ? Activate<true>(all) : Activate<false>(all);
    }
    if constexpr (std::is_same_v<In, Half>) {
      all.Apply([](F32 v, int) { return v; });
    } else if constexpr (std::is_same_v<In, float> != std::is_same_v<Out, float>) {
      ConvertByScales(all);
    } else if constexpr (!std::is_same_v<In, float>) {
      all.Apply([rescaler = Rescaler(double{a_.scale} / y_.scale), from = a_.zero_point,
                 to = y_.zero_point](I32 x, int) { return Bounded(rescaler(x - from)) + to; });
    }
  }

  template <bool kTanh>
  void Activate(Elements all) const {
    const auto f = [](F32 v) { return kTanh ? Tanh(v) : Sigmoid(v); };
    if constexpr (std::is_same_v<In, float>) {
      all.Apply([=](F32 v, int) { return f(v); });
    } else if constexpr (sizeof(In) == 1) {
      all.Apply(
          [=, scale = a_.scale, inverse = 1 / y_.scale, from = a_.zero_point, to = y_.zero_point](
              I32 x, int) { return RoundAway(f(ToFloat(x - from) * scale) * inverse) + to; });
    } else {
      const Ratio place = TableRatio(kTanh);
      all.Apply([=, table = table_](I32 x, int) {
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

  void ConvertByScales(Elements all) const {
    // LiteRT has no per-channel DEQUANTIZE from int16.
    if constexpr (!std::is_same_v<In, int16_t>) {
      for (int start = 0; period_ > 0 && start < y_.count; start += period_) {
        Map(all.a + start, all.y + start, period_,
            [scales = scales_, zeros = zeros_](auto lanes, int at) {
              return Convert(lanes, Load(scales + at), Load(zeros + at));
            });
      }
      if (period_ > 0) return;
    }
    // In 16 bits, too many codes would be in doubt.
    if constexpr (std::is_same_v<In, float> && sizeof(Out) == 1) {
      if (QuickRounder::Takes(1.0 / y_.scale)) return QuantizeQuickly(all);
    }
    const lockstep_tensor& codes = std::is_same_v<In, float> ? y_ : a_;
    all.Apply([scale = Splat<F32>(codes.scale), zero = Splat<I32>(codes.zero_point)](
                  auto lanes, int) { return Convert(lanes, scale, zero); });
  }

  void QuantizeQuickly(Elements all) const {
    MapGroups(all.a, all.y, all.count,
              [quick = QuickRounder(1.0 / y_.scale, y_.zero_point), scale = Splat<F32>(y_.scale),
               zero = Splat<I32>(y_.zero_point)](const In* from, Out* to, int) {
                const auto value = [&](int part) { return Load(from + part * kLanes); };
                const auto code = [&](int part) { return Convert(value(part), scale, zero); };
                StoreGroup(to,
                           quick(value, [&] { return Group{code(0), code(1), code(2), code(3)}; }));
              });
  }

  const lockstep_op& op_;
  const lockstep_tensor &a_, &y_;
  int period_;  // 0 if the quantization is per-tensor
  float* scales_;
  int32_t* zeros_;
  ActivationTable* table_;
  ByteTable* byte_table_;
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
