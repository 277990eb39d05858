#include <cfloat>
#include <cmath>
#include <type_traits>

#include "models/base/array.h"
#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "reference/integer_math.h"
#include "reference/kernels.h"

namespace lockstep::reference {
namespace {

// The element of an operand that broadcasting pairs with an element of y.
int SourceIndex(const lockstep_tensor& operand, const lockstep_tensor& y, int index) {
  if (operand.count == y.count) return index;
  int source = 0;
  int stride = 1;
  for (int from_right = 1; from_right <= operand.rank; ++from_right) {
    const int size = operand.shape[operand.rank - from_right];
    const int y_size = y.shape[y.rank - from_right];
    if (size != 1) source += index % y_size * stride;
    index /= y_size;
    stride *= size;
  }
  return source;
}

template <typename T, typename Sum>
void ForEachPair(const lockstep_add& add, Sum sum) {
  for (int i = 0; i < add.y.count; ++i) {
    const T a = Values<T>(add.a)[SourceIndex(add.a, add.y, i)];
    const T b = Values<T>(add.b)[SourceIndex(add.b, add.y, i)];
    Values<T>(add.y)[i] = static_cast<T>(sum(a, b));
  }
}

// XNNPACK leaves the rest to LiteRT's own kernels.
bool XnnpackTakes(const lockstep_op& op) {
  if (op.activation >= LOCKSTEP_TANH || op.add.y.rank > 6) return false;
  if (!IsQuantized(op.mode)) return true;
  const auto in_range = [&](const lockstep_tensor& input) {
    const float ratio = input.scale / op.add.y.scale;
    return ratio >= 0x1p-10f && ratio < 0x1p8f;
  };
  return op.add.y.type != LOCKSTEP_INT16 && in_range(op.add.a) && in_range(op.add.b);
}

struct FloatFormat {
  float max, min_normal;
  float (*round)(float);
};
constexpr FloatFormat kFloat32 = {FLT_MAX, FLT_MIN, [](float v) { return v; }};
constexpr FloatFormat kFloat16 = {65504, 0x1p-14f,
                                  [](float v) { return HalfToFloat(FloatToHalf(v)); }};

void NoteFloatSum(float a, float b, float sum, const FloatFormat& format, Situations& seen) {
  for (const float operand : {a, b}) {
    seen.NoteIf(std::fabs(operand) == format.max, Site::kOperand, operand > 0 ? kMax : kMin);
    seen.NoteIf(std::isinf(operand), Site::kOperand, kInfinite);
    seen.NoteIf(std::isnan(operand), Site::kOperand, kNan);
    seen.NoteIf(operand != 0 && std::fabs(operand) < format.min_normal, Site::kOperand, kTiny);
  }
  seen.NoteOutside(Site::kSum, sum, -format.max, format.max);
  seen.NoteIf(sum == 0 && a != 0, Site::kSum, kZero);
  seen.NoteIf(sum != 0 && std::fabs(sum) < format.min_normal, Site::kSum, kTiny);
  // At a tie, the number as far from the exact sum on its other side is representable too.
  const double mirrored = 2 * (double{a} + b) - sum;
  const bool tie = mirrored != sum && std::fabs(mirrored) <= format.max &&
                   format.round(static_cast<float>(mirrored)) == mirrored;
  seen.NoteIf(tie, Site::kSum, sum > 0 ? kTiePositive : kTieNegative);
}

void AddFloat(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen) {
  const FloatFormat& format = op.mode == LOCKSTEP_ADD_FLOAT16 ? kFloat16 : kFloat32;
  const auto [low, high] = ActivationRange(op.activation);
  const bool keeps_infinity =
      arithmetic.keep_infinity && (!arithmetic.xnnpack_add || XnnpackTakes(op));
  const auto add = [&](float a, float b) {
    const float sum = format.round(a + b);
    NoteFloatSum(a, b, sum, format, seen);
    seen.NoteOutside(Site::kActivation, sum, low, high);
    const float y = std::clamp(sum, low, high);  // NaN stays
    return keeps_infinity ? y : std::clamp(y, -format.max, format.max);
  };
  if (op.mode == LOCKSTEP_ADD_FLOAT32) return ForEachPair<float>(op.add, add);
  ForEachPair<uint16_t>(op.add, [&](uint16_t a, uint16_t b) {
    return FloatToHalf(add(HalfToFloat(a), HalfToFloat(b)));
  });
}

template <typename T>
void NoteExtremes(T a, T b, Situations& seen) {
  seen.NoteIf(std::max(a, b) == std::numeric_limits<T>::max(), Site::kOperand, kMax);
  seen.NoteIf(std::min(a, b) == std::numeric_limits<T>::min(), Site::kOperand, kMin);
}

template <typename T>
void AddPlain(const lockstep_op& op, Situations& seen) {
  const auto [real_low, real_high] = ActivationRange(op.activation);
  const T low = std::isinf(real_low) ? std::numeric_limits<T>::min() : static_cast<T>(real_low);
  const T high = std::isinf(real_high) ? std::numeric_limits<T>::max() : static_cast<T>(real_high);
  ForEachPair<T>(op.add, [&](T a, T b) {
    NoteExtremes(a, b, seen);
    T sum = 0;
    const bool wrapped = __builtin_add_overflow(a, b, &sum);
    seen.NoteIf(wrapped, Site::kSum, a > 0 ? kAbove : kBelow);
    seen.NoteOutside(Site::kActivation, sum, low, high);
    return std::clamp(sum, low, high);
  });
}

// One rounding of the whole sum, with multipliers of 21 bits.
int64_t XnnpackSum(const lockstep_add& add, int64_t a, int64_t b) {
  const float a_ratio = add.a.scale / add.y.scale;
  const float b_ratio = add.b.scale / add.y.scale;
  const int shift = 20 - std::ilogb(std::max(a_ratio, b_ratio));
  const int64_t a_multiplier = std::llrint(std::ldexp(a_ratio, shift));
  const int64_t b_multiplier = std::llrint(std::ldexp(b_ratio, shift));
  return ShiftUp(a_multiplier * a + b_multiplier * b, shift);
}

void NoteScales(const lockstep_add& add, Situations& seen) {
  const auto [smallest, largest] = std::minmax({add.a.scale, add.b.scale, add.y.scale});
  seen.NoteIf(smallest == largest, Site::kScales, kEqual);
  seen.NoteIf(largest >= smallest * 0x1p10, Site::kScales, kExtreme);
}

template <typename T>
void AddQuantized(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen) {
  const lockstep_derived_add derived = Derive(op, arithmetic).add;
  const IntegerMath math(arithmetic.single_rounding, seen);
  const bool shift_path = op.mode == LOCKSTEP_ADD_INT16_SHIFT && arithmetic.int16_shift_path;
  const bool xnnpack = arithmetic.xnnpack_add && XnnpackTakes(op);
  NoteScales(op.add, seen);

  const auto sum_of = [&](int64_t a, int64_t b) {
    if (xnnpack) return XnnpackSum(op.add, a, b);
    if (shift_path) {
      // From 17 bits on, every int16 rounds to 0.
      return math.Away(Site::kA, a, std::min(derived.a_shift, 17)) +
             math.Away(Site::kB, b, std::min(derived.b_shift, 17));
    }
    const int64_t scaled_a = math.Rescale(Site::kA, a * Pow2(derived.left_shift), derived.a);
    const int64_t scaled_b = math.Rescale(Site::kB, b * Pow2(derived.left_shift), derived.b);
    return math.Rescale(Site::kSum, scaled_a + scaled_b, derived.y);
  };
  ForEachPair<T>(op.add, [&](T a, T b) {
    NoteExtremes(a, b, seen);
    const int64_t sum =
        op.add.y.zero_point + sum_of(a - op.add.a.zero_point, b - op.add.b.zero_point);
    // Near where a kernel that narrows in two steps would wrap.
    const int64_t far = sizeof(T) == 1 ? Pow2(15) - 256 : Pow2(23);
    seen.NoteIf(std::abs(sum) >= far, Site::kSum, sum > 0 ? kFarAbove : kFarBelow);
    const int64_t code =
        math.Clamp(Site::kSum, sum, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    return math.Clamp(Site::kActivation, code, derived.min, derived.max);
  });
}

}  // namespace

void Add(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen) {
  switch (op.mode) {
    case LOCKSTEP_ADD_FLOAT32:
    case LOCKSTEP_ADD_FLOAT16:
      return AddFloat(op, arithmetic, seen);
    case LOCKSTEP_ADD_INT16_PLAIN:
      return AddPlain<int16_t>(op, seen);
    case LOCKSTEP_ADD_INT32:
      return AddPlain<int32_t>(op, seen);
    case LOCKSTEP_ADD_INT64:
      return AddPlain<int64_t>(op, seen);
    case LOCKSTEP_ADD_UINT8:
      return AddQuantized<uint8_t>(op, arithmetic, seen);
    case LOCKSTEP_ADD_INT8:
      return AddQuantized<int8_t>(op, arithmetic, seen);
    default:
      return AddQuantized<int16_t>(op, arithmetic, seen);
  }
}

}  // namespace lockstep::reference
