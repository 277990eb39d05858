// y = act(a + b), with broadcasting.
#include <cmath>

#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "reference/integer_math.h"
#include "reference/kernels.h"
#include "reference/observe.h"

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

// LiteRT clamps to the finite values even without an activation. A NaN stays.
void AddFloat(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen) {
  const FloatFormat format = FormatOf(op.add.y.type);
  const auto [low, high] = ActivationRange(op.activation);
  const float largest = KeepsInfinity(op, arithmetic) ? INFINITY : format.max;
  const auto add = [&](float a, float b) {
    const float sum = format.round(a + b);
    NoteFloatSum(op, a, b, sum, seen);
    return std::clamp(std::clamp(sum, low, high), -largest, largest);
  };
  if (op.mode == LOCKSTEP_ADD_FLOAT32) return ForEachPair<float>(op.add, add);
  ForEachPair<uint16_t>(op.add, [&](uint16_t a, uint16_t b) {
    return FloatToHalf(add(HalfToFloat(a), HalfToFloat(b)));
  });
}

template <typename T>
void AddPlain(const lockstep_op& op, const IntegerMath& math) {
  const auto [real_low, real_high] = ActivationRange(op.activation);
  const T low = std::isinf(real_low) ? std::numeric_limits<T>::min() : static_cast<T>(real_low);
  const T high = std::isinf(real_high) ? std::numeric_limits<T>::max() : static_cast<T>(real_high);
  NoteAddOperands<T>(op, math.seen());
  ForEachPair<T>(op.add, [&](T a, T b) {
    return math.Clamp(Site::kActivation, math.WrappingSum(Site::kSum, a, b), low, high);
  });
}

// Both operands go to a common, finer scale, and their sum to the scale of y.
int64_t RescaledSum(const IntegerMath& math, const lockstep_derived_add& derived, int64_t a,
                    int64_t b) {
  const int64_t scaled_a = math.Rescale(Site::kA, a * Pow2(derived.left_shift), derived.a);
  const int64_t scaled_b = math.Rescale(Site::kB, b * Pow2(derived.left_shift), derived.b);
  return math.Rescale(Site::kSum, scaled_a + scaled_b, derived.y);
}

// For int16 scales that are powers of two. From a shift of 17 on, every int16 rounds to 0.
int64_t ShiftedSum(const IntegerMath& math, const lockstep_derived_add& derived, int64_t a,
                   int64_t b) {
  return math.Away(Site::kA, a, std::min(derived.a_shift, 17)) +
         math.Away(Site::kB, b, std::min(derived.b_shift, 17));
}

template <typename T>
void AddQuantized(const lockstep_op& op, const Arithmetic& arithmetic, const IntegerMath& math) {
  const lockstep_derived_add derived = Derive(op, arithmetic).add;
  const bool xnnpack = UsesXnnpackAdd(op, arithmetic);
  const bool shifts = op.mode == LOCKSTEP_ADD_INT16_SHIFT && arithmetic.int16_shift_path;
  NoteAddOperands<T>(op, math.seen());
  ForEachPair<T>(op.add, [&](T a_code, T b_code) {
    const int64_t a = a_code - op.add.a.zero_point;
    const int64_t b = b_code - op.add.b.zero_point;
    const int64_t sum = xnnpack  ? XnnpackSum(op.add, a, b)
                        : shifts ? ShiftedSum(math, derived, a, b)
                                 : RescaledSum(math, derived, a, b);
    const int64_t code = math.Narrow<T>(Site::kSum, op.add.y.zero_point + sum);
    return math.Clamp(Site::kActivation, code, derived.min, derived.max);
  });
}

}  // namespace

void Add(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen) {
  const IntegerMath math(arithmetic.single_rounding, seen);
  switch (op.mode) {
    case LOCKSTEP_ADD_FLOAT32:
    case LOCKSTEP_ADD_FLOAT16:
      return AddFloat(op, arithmetic, seen);
    case LOCKSTEP_ADD_INT16_PLAIN:
      return AddPlain<int16_t>(op, math);
    case LOCKSTEP_ADD_INT32:
      return AddPlain<int32_t>(op, math);
    case LOCKSTEP_ADD_INT64:
      return AddPlain<int64_t>(op, math);
    case LOCKSTEP_ADD_UINT8:
      return AddQuantized<uint8_t>(op, arithmetic, math);
    case LOCKSTEP_ADD_INT8:
      return AddQuantized<int8_t>(op, arithmetic, math);
    default:
      return AddQuantized<int16_t>(op, arithmetic, math);
  }
}

}  // namespace lockstep::reference
