// Quantized MUL, bit for bit as in LiteRT's reference kernel.
#include <cstdint>

#include "optimized/activation.h"
#include "optimized/broadcast.h"
#include "optimized/codes.h"
#include "optimized/kernel.h"
#include "optimized/rescale.h"

namespace lockstep::optimized::LOCKSTEP_ISA {
namespace {

template <typename T>
struct Multiplier {
  using Element = T;

  explicit Multiplier(const lockstep_op& op)
      : Multiplier(op, SplitRatio(double{op.add.a.scale} * op.add.b.scale / op.add.y.scale)) {}

  // Rounding twice is as rounding once, after a nudge away from zero by half a unit of the first.
  Multiplier(const lockstep_op& op, Ratio ratio)
      : rescaler(ratio),
        quick(std::ldexp(ratio.mantissa, std::min(ratio.exponent, 32) - 31), op.add.y.zero_point),
        nudge(ratio.exponent < 0 ? 0x1p30f / static_cast<float>(ratio.mantissa) : 0),
        range(CodeRange<T>(op.activation, op.add.y)),
        a_zero(op.add.a.zero_point),
        b_zero(op.add.b.zero_point),
        y_zero(op.add.y.zero_point) {}

  [[gnu::flatten]] Vector<T> operator()(const T* a, const T* b) const {
    const auto left = LoadWide(a), right = LoadWide(b);
    const auto product = [&](int part) { return (left[part] - a_zero) * (right[part] - b_zero); };
    if constexpr (sizeof(T) == 2) {
      return Clamp(Narrow(rescaler(product(0)), rescaler(product(1))), range.low, range.high);
    } else {
      const auto nudged = [&](int part) {
        const F32 value = ToFloat(product(part));
        return value + __builtin_elementwise_copysign(Splat<F32>(nudge), value);
      };
      const auto code = [&](int part) { return Bounded(rescaler(product(part))) + y_zero; };
      const auto exact = [&] { return Group{code(0), code(1), code(2), code(3)}; };
      return NarrowGroup(kHasMulHigh32 ? exact() : quick(nudged, exact), range);
    }
  }

  Rescaler rescaler;
  QuickRounder quick;
  float nudge;
  Range<T> range;
  int32_t a_zero, b_zero, y_zero;
};

}  // namespace

void QuantizedMul(Request& request) {
  const lockstep_type type = request.op.add.y.type;
  if (type == LOCKSTEP_UINT8) return Perform<BinaryKernel<Multiplier<uint8_t>>>(request);
  if (type == LOCKSTEP_INT8) return Perform<BinaryKernel<Multiplier<int8_t>>>(request);
  Perform<BinaryKernel<Multiplier<int16_t>>>(request);
}

}  // namespace lockstep::optimized::LOCKSTEP_ISA
