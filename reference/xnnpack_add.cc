// Where XNNPACK's ADD departs from LiteRT's.
#include <cmath>

#include "models/ops/mode.h"
#include "reference/fixed_point.h"
#include "reference/kernels.h"

namespace lockstep::reference {

// XNNPACK leaves the rest to LiteRT's own kernels.
bool UsesXnnpackAdd(const lockstep_op& op, const Arithmetic& arithmetic) {
  if (!arithmetic.xnnpack_add || op.activation >= LOCKSTEP_TANH || op.add.y.rank > 6) return false;
  if (!IsQuantized(op.mode)) return true;
  if (!IsSum(op.mode)) return false;
  const auto in_range = [&](const lockstep_tensor& input) {
    const float ratio = input.scale / op.add.y.scale;
    return ratio >= 0x1p-10f && ratio < 0x1p8f;
  };
  return op.add.y.type != LOCKSTEP_INT16 && in_range(op.add.a) && in_range(op.add.b);
}

bool KeepsInfinity(const lockstep_op& op, const Arithmetic& arithmetic) {
  return arithmetic.keep_infinity && (!arithmetic.xnnpack_add || UsesXnnpackAdd(op, arithmetic));
}

// XNNPACK adds the zero point before it rounds.
std::pair<int32_t, int32_t> EvenBounds(Activation activation, const lockstep_tensor& y) {
  const IntegerRange type = RangeOf(y.type);
  const auto code = [&](float real) {
    return static_cast<int32_t>(
        std::clamp<double>(std::nearbyint(real / y.scale + static_cast<float>(y.zero_point)),
                           static_cast<double>(type.min), static_cast<double>(type.max)));
  };
  const auto [low, high] = ActivationRange(activation);
  return {code(low), code(high)};
}

// One rounding of the whole sum. The shift puts the larger multiplier between 2^20 and 2^21.
int64_t XnnpackSum(const lockstep_op& op, int64_t a, int64_t b) {
  const lockstep_add& add = op.add;
  const float a_ratio = add.a.scale / add.y.scale;
  const float b_ratio = add.b.scale / add.y.scale;
  const int shift = 20 - std::ilogb(std::max(a_ratio, b_ratio));
  const int64_t a_multiplier = std::llrint(std::ldexp(a_ratio, shift));
  const int64_t b_multiplier = std::llrint(std::ldexp(b_ratio, shift));
  return ShiftUp(Combine(op.mode, a_multiplier * a, b_multiplier * b), shift);
}

}  // namespace lockstep::reference
