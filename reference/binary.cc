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
void ForEachPair(const lockstep_add& add, Sum sum) {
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
int64_t RescaledSum(Mode mode, const IntegerMath& math, const lockstep_derived_add& derived,
                    int64_t a, int64_t b) {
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

int64_t TanhOfSum(const lockstep_op& op, int64_t a, int64_t b) {
  const double sum = Combine(op.mode, static_cast<double>(a) * op.add.a.scale,
                             static_cast<double>(b) * op.add.b.scale);
  return std::llround(std::clamp(std::tanh(sum) / op.add.y.scale, -0x1p30, 0x1p30));
}

// XNNPACK makes a table for a * a, and adds the zero point before it rounds.
int64_t SquareCode(float square, const lockstep_tensor& y, bool fused, const IntegerMath& math) {
  const float inverse = 1 / y.scale, zero = static_cast<float>(y.zero_point);
  return math.Even(Site::kSum, fused ? std::fma(square, inverse, zero) : square * inverse + zero);
}

template <typename T>
void QuantizedProducts(const lockstep_op& op, const Arithmetic& arithmetic,
                       const IntegerMath& math) {
  const auto& [a, b, y] = op.add;
  const lockstep_derived_add derived = Derive(op, arithmetic).add;
  const Method method = arithmetic.MethodOf(op.mode);
  const double ratio = double{a.scale} * b.scale / y.scale;
  const float short_ratio = a.scale * b.scale / y.scale;
  // XNNPACK leaves the rest to LiteRT's own kernels.
  const bool xnnpack = method == Method::kXnnpack && sizeof(T) == 1 && ratio >= 0x1p-16 &&
                       ratio < 256 && op.activation < LOCKSTEP_TANH && y.rank <= 6;
  const Multiplier multiplier =
      method == Method::kFloatRatio && arithmetic.way == 0 ? Split(short_ratio) : derived.y;
  const auto [low, high] =
      xnnpack ? EvenBounds(op.activation, y) : std::pair(derived.min, derived.max);
  NoteAddOperands<T>(op, math.seen());
  math.seen().NoteOutside<double>(Site::kScales, ratio, 0x1p-16, 255);
  ForEachPair<T>(op.add, [&, index = 0](T a_code, T b_code) mutable {
    math.trace().BeginElement(index++);
    const int64_t left = math.trace().Add("a", a_code) - a.zero_point;
    const int64_t right = math.trace().Add("b", b_code) - b.zero_point;
    const int64_t product = math.trace().Add("product", left * right);
    math.NoteExact(y.zero_point + static_cast<double>(product) * ratio, low, high);
    const auto steps = [&] {
      if (arithmetic.add_tanh && op.activation == LOCKSTEP_TANH) return TanhOfSum(op, left, right);
      if (!xnnpack && method != Method::kFloat)
        return math.Rescale(Site::kSum, product, multiplier);
      if ((xnnpack && a.data != b.data) || arithmetic.way == 0)
        return math.Even(Site::kSum, static_cast<float>(product) * short_ratio);
      // Or from the real values, with the activation after or before the rounding.
      const float real =
          (static_cast<float>(left) * a.scale) * (static_cast<float>(right) * b.scale);
      if (xnnpack) return SquareCode(real, y, arithmetic.way == 1, math) - y.zero_point;
      return math.Even(Site::kSum,
                       (arithmetic.way == 1 ? real : Clamped(op.activation, real)) / y.scale);
    };
    const int64_t code = math.Narrow<T>(Site::kSum, y.zero_point + steps());
    return math.trace().Add("y", math.Clamp(Site::kActivation, code, low, high));
  });
}

template <typename T>
void QuantizedPairs(const lockstep_op& op, const Arithmetic& arithmetic, const IntegerMath& math) {
  if (!IsSum(op.mode)) return QuantizedProducts<T>(op, arithmetic, math);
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
    const int64_t sum = tanh      ? TanhOfSum(op, a, b)
                        : xnnpack ? XnnpackSum(op, a, b)
                        : shifts  ? ShiftedSum(op.mode, math, derived, a, b)
                                  : RescaledSum(op.mode, math, derived, a, b);
    const int64_t code =
        math.Narrow<T>(Site::kSum, op.add.y.zero_point + math.trace().Add("sum", sum));
    return math.trace().Add("y", math.Clamp(Site::kActivation, code, derived.min, derived.max));
  });
}

}  // namespace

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

// LiteRT clamps to the finite values even without an activation. A NaN stays.
float ActivatedSum(const lockstep_op& op, const Arithmetic& arithmetic, float sum) {
  if (arithmetic.add_tanh && op.activation == LOCKSTEP_TANH) return std::tanh(sum);
  const auto [low, high] = ActivationRange(op.activation);
  const auto largest =
      static_cast<float>(KeepsInfinity(op, arithmetic) ? INFINITY : LimitsOf(FormatOf(op.add)).max);
  return std::clamp(std::clamp(sum, low, high), -largest, largest);
}

void Binary(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace) {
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
      return QuantizedPairs<uint8_t>(op, arithmetic, math);
    case LOCKSTEP_INT8:
      return QuantizedPairs<int8_t>(op, arithmetic, math);
    default:
      return IsQuantized(op.mode) ? QuantizedPairs<int16_t>(op, arithmetic, math)
                                  : PlainPairs<int16_t>(op, math);
  }
}

}  // namespace lockstep::reference
