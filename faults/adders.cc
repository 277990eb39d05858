// The sum of two elements, in each mode of ADD.
#include <bit>
#include <cfloat>
#include <cmath>

#include "faults/rounding.h"

namespace lockstep::faults {
namespace {

uint16_t ToHalf(float value, Bug bug) {
  const uint16_t nearest = FloatToHalf(value);
  if (!std::isfinite(HalfToFloat(nearest))) return nearest;
  const float rounded = std::fabs(HalfToFloat(nearest));
  const float exact = std::fabs(value);
  if (bug("half-ties-away") && std::fabs(HalfToFloat(nearest + 1)) - exact == exact - rounded) {
    return nearest + 1;
  }
  const bool carried = rounded > exact && (nearest & 0x3ff) == 0;
  return bug("half-carry-lost") && carried ? nearest - 0x400 : nearest;
}

Adder FloatAdder(const lockstep_op& op, Bug bug) {
  const bool half = op.mode == LOCKSTEP_ADD_FLOAT16;
  const float smallest = half ? 0x1p-14f : FLT_MIN;
  const float largest = bug("infinity-not-clamped") ? INFINITY : (half ? 65504 : FLT_MAX);
  auto [low, high] = BoundsOf(op.activation, -largest, largest);
  if (bug("negative-overflow-kept") && low == -largest) low = -INFINITY;
  const bool relu6 = op.activation == LOCKSTEP_RELU6;
  const bool has_vectors = op.add.y.count >= 16;

  const auto read = [=](int64_t bits) {
    const float value = half ? HalfToFloat(static_cast<uint16_t>(bits))
                             : std::bit_cast<float>(static_cast<uint32_t>(bits));
    return bug("subnormal-input-flushed") && std::fabs(value) < smallest ? 0
           : half                                                        ? value
                                                                         : bug.AsValue(value);
  };
  return [=](int64_t a_bits, int64_t b_bits, bool in_vector) -> int64_t {
    const float a = read(a_bits);
    const float b = read(b_bits);
    float sum = half ? a + b : bug.AsValue(a + b);
    const bool underflows =
        std::fabs(sum) < smallest && std::min(std::fabs(a), std::fabs(b)) >= smallest;
    if (bug("subnormal-sum-flushed") && underflows) sum = 0;
    if ((bug("nan-lost-in-relu6") && relu6) ||
        (bug("nan-lost-in-tail") && has_vectors && !in_vector)) {
      sum = std::fmax(sum, low);
    }
    const bool unclamped = bug("half-clamped-as-float") && std::isfinite(sum) && high == largest;
    sum = std::clamp(sum, low, unclamped ? FLT_MAX : high);
    return half ? ToHalf(sum, bug) : std::bit_cast<uint32_t>(sum);
  };
}

Adder PlainAdder(const lockstep_op& op, Bug bug) {
  const int bits = 8 * TypeSize(op.add.y.type);
  const auto [min, max] = RangeOf(op.add.y.type);
  const auto [low, high] = BoundsOf(op.activation, bug("plain-floor-symmetric") ? -max : min, max);
  const bool saturates = bug("plain-add-saturates") || (bug("clamp-before-wrap") && low > min);
  const auto wrap = [=](__int128 x) { return Wrap(static_cast<int64_t>(x), bits); };
  return [=](int64_t a, int64_t b, bool) -> int64_t {
    __int128 exact = __int128{a} + b;
    if (bug("int64-carry-on-equal") && Wrap(b, 32) == 0) exact += Pow2(32);
    if (saturates) return static_cast<int64_t>(std::clamp<__int128>(exact, low, high));
    const int64_t sum = wrap(exact);
    if (bug("compare-by-subtraction") && high < max && wrap(__int128{sum} - high) > 0) return high;
    if (bug("int64-bound-on-low-word") && high == 6 && static_cast<uint32_t>(sum) <= 6) return sum;
    return std::clamp(sum, low, high);
  };
}

Adder ShiftAdder(const lockstep_derived_add& derived, Bug bug) {
  const auto shift = [=](int64_t x, int count) {
    count = std::min(count, bug("shift-limited-to-15") ? 15 : 17);
    if (bug("shift-half-wraps") && count > 0 && count < 16) {
      return Wrap(x + Pow2(count - 1) - (x < 0), 16) >> count;
    }
    return Shift(x, count, bug("shift-ties-up") ? Rounding::kTiesUp : Rounding::kRight);
  };
  return [=](int64_t a, int64_t b, bool) {
    const int64_t sum = shift(a, derived.a_shift) + shift(b, derived.b_shift);
    return std::min<int64_t>(std::max<int64_t>(sum, derived.min), derived.max);
  };
}

Rounding SumRounding(const lockstep_add& add, Multiplier ratio, Bug bug) {
  const bool short_cut = add.a.scale == add.b.scale && ratio.multiplier % 4096 == 0;
  if (bug("add-ties-up") || (bug("equal-scale-rounding-mode") && short_cut)) {
    return Rounding::kTiesUp;
  }
  if (bug("add-ties-to-even")) return Rounding::kTiesToEven;
  if (bug("add-rounds-once-8") || bug("add-rounds-once-16")) return Rounding::kOnce;
  return bug("add-product-ties-away") ? Rounding::kProductTiesAway : Rounding::kRight;
}

double Real(const lockstep_tensor& tensor, int64_t code) {
  return static_cast<double>(code - tensor.zero_point) * tensor.scale;
}

Adder GeneralAdder(const lockstep_add& add, const lockstep_derived_add& derived, Bug bug) {
  const Rounding of_sum = SumRounding(add, derived.y, bug);
  const bool exact = bug.hardware().exact_integers;
  const Rounding of_inputs = bug("add-inputs-round-once-8") ? Rounding::kOnce
                             : bug("add-inputs-ties-up")    ? Rounding::kTiesUp
                                                            : Rounding::kRight;
  return [=](int64_t a, int64_t b, bool in_vector) {
    const int64_t sum =
        Rescale((a - add.a.zero_point) << derived.left_shift, derived.a, of_inputs) +
        Rescale((b - add.b.zero_point) << derived.left_shift, derived.b, of_inputs);
    int64_t code = Rescale(sum, derived.y, of_sum) + add.y.zero_point;
    if (exact)
      code = std::llrint((Real(add.a, a) + Real(add.b, b)) / add.y.scale) + add.y.zero_point;
    if (bug("narrowed-before-saturation") && in_vector) code = Wrap(code, 16);
    return std::min<int64_t>(std::max<int64_t>(code, derived.min), derived.max);
  };
}

}  // namespace

Adder MakeAdder(const lockstep_op& op, Bug bug) {
  if (OpOf(op.mode) != Op::kAdd) return MakeSubOrMul(op, bug);
  if (IsFloat(op.add.y.type)) return FloatAdder(op, bug);
  if (!IsQuantized(op.mode)) return PlainAdder(op, bug);
  const lockstep_derived_add derived = Misderive(op, bug).add;
  if (op.mode == LOCKSTEP_ADD_INT16_SHIFT && !bug.hardware().is_micro)
    return ShiftAdder(derived, bug);
  return GeneralAdder(op.add, derived, bug);
}

}  // namespace lockstep::faults
