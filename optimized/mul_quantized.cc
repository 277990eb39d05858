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
      : rescaler(double{op.add.a.scale} * op.add.b.scale / op.add.y.scale),
        range(CodeRange<T>(op.activation, op.add.y)),
        a_zero(op.add.a.zero_point),
        b_zero(op.add.b.zero_point),
        y_zero(op.add.y.zero_point) {}

  Vector<T> operator()(const T* a, const T* b) const {
    const auto left = LoadWide(a), right = LoadWide(b);
    const auto steps = [&](int part) {
      return rescaler((left[part] - a_zero) * (right[part] - b_zero));
    };
    if constexpr (sizeof(T) == 2) {
      return Clamp(Narrow(steps(0), steps(1)), range.low, range.high);
    } else {
      Group codes;
      for (int part = 0; part < 4; ++part) codes[part] = Bounded(steps(part)) + y_zero;
      return NarrowGroup(codes, range);
    }
  }

  Rescaler rescaler;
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
