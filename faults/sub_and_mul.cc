// The difference and the product of two elements.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <utility>

#include "faults/kernels.h"
#include "faults/rounding.h"
#include "reference/kernels.h"

namespace lockstep::faults {
namespace {

bool IsConstantScalar(const lockstep_tensor& operand) {
  return operand.constant && operand.count == 1;
}

int64_t FloatResult(const lockstep_op& op, Mode mode, int64_t a_bits, int64_t b_bits, Bug bug) {
  const auto read = [&](int64_t bits) {
    return bug.AsValue(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  };
  const float a = read(a_bits), b = read(b_bits);
  if (bug("mul-by-one-copies") && IsConstantScalar(op.add.b) && b == 1) return a_bits;
  const bool is_zero = (bug("mul-zero-short-cut") && (a == 0 || b == 0)) ||
                       (bug("sub-same-is-zero") && op.add.a.data == op.add.b.data);
  const auto [low, high] = BoundsOf(op.activation, -FLT_MAX, FLT_MAX);
  return std::bit_cast<uint32_t>(
      std::clamp(is_zero ? 0 : bug.AsValue(reference::Combine(mode, a, b)), low, high));
}

int64_t PlainResult(const lockstep_op& op, Mode mode, int64_t a, int64_t b, Bug bug) {
  if (bug("sub-sign-and-magnitude")) a = a == INT32_MIN ? 0 : a, b = b == INT32_MIN ? 0 : b;
  const int64_t exact = reference::Combine(mode, a, b);
  const auto [low, high] = BoundsOf<int64_t>(op.activation, INT32_MIN, INT32_MAX);
  return std::clamp(bug("mul-int32-saturates") ? exact : Wrap(exact, 32), low, high);
}

// These two take their operands without zero points, and return a code of y before it saturates.

int64_t ProductCode(const lockstep_op& op, int64_t a, int64_t b, bool in_vector, Bug bug) {
  const lockstep_add& add = op.add;
  Multiplier ratio = op.derived->add.y;
  if (bug("mul-broadcast-ratio-below-one") && add.a.count != add.b.count)
    ratio.shift = std::min(ratio.shift, 0);
  if (bug("mul-square-zero-once") && add.a.data == add.b.data) b += add.b.zero_point;
  if (bug("mul-lowest-squared") && in_vector && a == INT16_MIN && b == INT16_MIN) b = -b;
  if (bug("mul-scalar-folded") && IsConstantScalar(add.b) && b > 0) {
    const auto factor = static_cast<double>(std::exchange(b, 1));
    ratio = reference::Split(factor * add.a.scale * add.b.scale / add.y.scale);
  }
  const int64_t steps =
      Rescale(a * b, ratio, bug("mul-ties-up") ? Rounding::kTiesUp : Rounding::kRight);
  if (bug("mul-zero-added-in-16-bits") && in_vector)
    return Wrap(Saturate(steps, 16) + add.y.zero_point, 16);
  return steps + (bug("mul-output-zero-missing") ? 0 : add.y.zero_point);
}

int64_t DifferenceCode(const lockstep_op& op, int64_t a, int64_t b, bool in_vector, Bug bug) {
  const lockstep_add& add = op.add;
  const lockstep_derived_add& derived = op.derived->add;
  if (bug("sub-negation-saturates") && in_vector) b = std::max<int64_t>(b, -32767);
  if (bug("sub-equal-scales-one-zero") && add.a.scale == add.b.scale && add.a.scale == add.y.scale)
    b += add.b.zero_point - add.a.zero_point;
  if (IsShiftPath(op.mode) && !bug.hardware().is_micro)
    return ShiftAway(a, std::min(derived.a_shift, 17)) -
           ShiftAway(b, std::min(derived.b_shift, 17));
  const int lost = bug("sub-common-scale-coarse") ? 8 : 0;
  const auto term = [&](int64_t x, Multiplier ratio) {
    return Rescale(x << (derived.left_shift - lost), ratio, Rounding::kRight) << lost;
  };
  const int64_t subtrahend =
      bug("sub-negated-multiplier") ? -term(-b, derived.b) : term(b, derived.b);
  return add.y.zero_point + Rescale(term(a, derived.a) - subtrahend, derived.y, Rounding::kRight);
}

bool SwapsOperands(const lockstep_add& add, Bug bug) {
  return (bug("sub-broadcast-swapped") && add.b.count < add.a.count) ||
         (bug("sub-constant-swapped") && add.a.constant);
}

}  // namespace

Adder MakeSubOrMul(const lockstep_op& op, Bug bug) {
  return [&op, bug, is_first = true](int64_t a, int64_t b, bool in_vector) mutable {
    const Mode mode = std::exchange(is_first, false) && bug("first-element-added")
                          ? LOCKSTEP_ADD_FLOAT32
                          : op.mode;
    const bool swaps = SwapsOperands(op.add, bug);
    if (!IsQuantized(op.mode)) {
      const bool negates = bug("sub-from-scalar-negated") && op.add.a.count == 1 && in_vector;
      if (swaps || negates) std::swap(a, b);
      const bool floats = IsFloat(op.add.y.type);
      const int64_t y = (floats ? FloatResult : PlainResult)(op, mode, a, b, bug);
      return !negates ? y : floats ? y ^ Pow2(31) : -y;
    }
    a = (a - op.add.a.zero_point) * (swaps ? -1 : 1);
    b = (b - op.add.b.zero_point) * (swaps ? -1 : 1);
    int64_t code = IsSum(mode) ? DifferenceCode(op, a, b, in_vector, bug)
                               : ProductCode(op, a, b, in_vector, bug);
    if (bug("sub-stops-at-minus-127") && in_vector) code = std::max<int64_t>(code, -127);
    return std::min<int64_t>(std::max<int64_t>(code, op.derived->add.min), op.derived->add.max);
  };
}

}  // namespace lockstep::faults
