// y = act(a + b), a - b or a * b, with broadcasting.
#include <cmath>

#include "models/ops/mode.h"
#include "models/ops/view.h"
#include "reference/integer_math.h"
#include "reference/kernels.h"
#include "reference/observe.h"

namespace lockstep::reference {
namespace {

template <typename T, typename Sum>
[[gnu::flatten]] void ForEachPair(const lockstep_add& add, Sum sum) {
  for (int i = 0; i < add.y.count; ++i) {
    const T a = Values<T>(add.a)[SourceIndex(add.a, add.y, i)];
    const T b = Values<T>(add.b)[SourceIndex(add.b, add.y, i)];
    Values<T>(add.y)[i] = static_cast<T>(sum(a, b));
  }
}

void FloatPairs(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
                Trace& trace) {
  const FloatFormat format = FormatOf(op.add, arithmetic);
  const auto add = [&](float a, float b) {
    trace.Add("a", a);
    trace.Add("b", b);
    const float sum = RoundTo(format, Combine(op.mode, a, b));
    NoteFloatSum(op, format, a, b, sum, seen);
    return trace.Add("y", ActivatedSum(op, arithmetic, trace.Add("sum", sum)));
  };
  if (op.add.y.type == LOCKSTEP_FLOAT32) return ForEachPair<float>(op.add, add);
  ForEachPair<uint16_t>(op.add, [&](uint16_t a, uint16_t b) {
    return FloatToHalf(add(HalfToFloat(a), HalfToFloat(b)));
  });
}

template <typename T>
void PlainPairs(const lockstep_op& op, const IntegerMath& math) {
  const auto [real_low, real_high] = ActivationRange(op.activation);
  const T low = std::isinf(real_low) ? std::numeric_limits<T>::min() : static_cast<T>(real_low);
  const T high = std::isinf(real_high) ? std::numeric_limits<T>::max() : static_cast<T>(real_high);
  NoteAddOperands<T>(op, math.seen());
  ForEachPair<T>(op.add, [&](T a, T b) {
    math.trace().Add("a", a);
    math.trace().Add("b", b);
    const T sum =
        math.Wrap<T>(Site::kSum, Combine<uint64_t>(op.mode, a, b), Combine<double>(op.mode, a, b));
    math.trace().Add("sum", sum);
    return math.trace().Add("y", math.Clamp(Site::kActivation, sum, low, high));
  });
}

// Both operands go to a common, finer scale, and their sum to the scale of y.
[[gnu::always_inline]] inline int64_t RescaledSum(Mode mode, const IntegerMath& math,
                                                  const lockstep_derived_add& derived, int64_t a,
                                                  int64_t b) {
  const int64_t scaled_a = math.Rescale(Site::kA, a * Pow2(derived.left_shift), derived.a);
  const int64_t scaled_b = math.Rescale(Site::kB, b * Pow2(derived.left_shift), derived.b);
  math.trace().Add("a_scaled", scaled_a);
  math.trace().Add("b_scaled", scaled_b);
  return math.Rescale(Site::kSum, Combine(mode, scaled_a, scaled_b), derived.y);
}

// For int16 scales that are powers of two. From a shift of 17 on, every int16 rounds to 0.
int64_t ShiftedSum(Mode mode, const IntegerMath& math, const lockstep_derived_add& derived,
                   int64_t a, int64_t b) {
  return Combine(mode, math.Away(Site::kA, a, std::min(derived.a_shift, 17)),
                 math.Away(Site::kB, b, std::min(derived.b_shift, 17)));
}

template <typename T>
void QuantizedSums(const lockstep_op& op, const Arithmetic& arithmetic, const IntegerMath& math) {
  const lockstep_derived_add derived = Derive(op, arithmetic).add;
  const bool tanh = arithmetic.add_tanh && op.activation == LOCKSTEP_TANH;
  const bool xnnpack = UsesXnnpackAdd(op, arithmetic);
  const bool shifts = IsShiftPath(op.mode) && arithmetic.int16_shift_path;
  NoteAddOperands<T>(op, math.seen());
  const float larger = std::max(op.add.a.scale, op.add.b.scale);
  math.seen().NoteIf(larger / op.add.y.scale >= 256, Site::kScales, kAbove);
  ForEachPair<T>(op.add, [&](T a_code, T b_code) {
    const int64_t a = math.trace().Add("a", a_code) - op.add.a.zero_point;
    const int64_t b = math.trace().Add("b", b_code) - op.add.b.zero_point;
    const int64_t sum = tanh      ? TanhInSteps(op, a, b)
                        : xnnpack ? XnnpackSum(op, a, b)
                        : shifts  ? ShiftedSum(op.mode, math, derived, a, b)
                                  : RescaledSum(op.mode, math, derived, a, b);
    const int64_t code =
        math.Narrow<T>(Site::kSum, op.add.y.zero_point + math.trace().Add("sum", sum));
    return math.trace().Add("y", math.Clamp(Site::kActivation, code, derived.min, derived.max));
  });
}

}  // namespace

int64_t TanhInSteps(const lockstep_op& op, int64_t a, int64_t b) {
  const double sum = Combine(op.mode, static_cast<double>(a) * op.add.a.scale,
                             static_cast<double>(b) * op.add.b.scale);
  return std::llround(std::clamp(std::tanh(sum) / op.add.y.scale, -0x1p30, 0x1p30));
}

int SourceIndex(const lockstep_tensor& operand, const lockstep_tensor& y, int index) {
  if (operand.count == y.count) return index;
  if (operand.count == 1) return 0;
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

// LiteRT clamps to the finite values even without an activation. A NaN stays.
float ActivatedSum(const lockstep_op& op, const Arithmetic& arithmetic, float sum) {
  if (arithmetic.add_tanh && op.activation == LOCKSTEP_TANH) return std::tanh(sum);
  const auto [low, high] = ActivationRange(op.activation);
  const auto largest =
      static_cast<float>(KeepsInfinity(op, arithmetic) ? INFINITY : LimitsOf(FormatOf(op.add)).max);
  return std::clamp(std::clamp(sum, low, high), -largest, largest);
}

void Binary(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace) {
  if (OpOf(op.mode) == Op::kMul && IsQuantized(op.mode))
    return QuantizedMul(op, arithmetic, seen, trace);
  const IntegerMath math(arithmetic.single_rounding, seen, trace);
  switch (op.add.y.type) {
    case LOCKSTEP_FLOAT32:
    case LOCKSTEP_FLOAT16:
      return FloatPairs(op, arithmetic, seen, trace);
    case LOCKSTEP_INT32:
      return PlainPairs<int32_t>(op, math);
    case LOCKSTEP_INT64:
      return PlainPairs<int64_t>(op, math);
    case LOCKSTEP_UINT8:
      return QuantizedSums<uint8_t>(op, arithmetic, math);
    case LOCKSTEP_INT8:
      return QuantizedSums<int8_t>(op, arithmetic, math);
    default:
      return IsQuantized(op.mode) ? QuantizedSums<int16_t>(op, arithmetic, math)
                                  : PlainPairs<int16_t>(op, math);
  }
}

}  // namespace lockstep::reference
