// y = clamp(z_y + rescale((a - z_a) * (b - z_b), s_a * s_b / s_y)), with broadcasting.
#include <cmath>
#include <cstdint>
#include <utility>

#include "models/ops/view.h"
#include "reference/integer_math.h"
#include "reference/kernels.h"
#include "reference/observe.h"

namespace lockstep::reference {
namespace {

double RatioOf(const lockstep_add& mul) { return double{mul.a.scale} * mul.b.scale / mul.y.scale; }

// It leaves the rest to LiteRT's own kernels.
bool XnnpackTakes(const lockstep_op& op) {
  return TypeSize(op.add.y.type) == 1 && RatioOf(op.add) >= 0x1p-16 && RatioOf(op.add) < 256 &&
         op.activation < LOCKSTEP_TANH && op.add.y.rank <= 6;
}

// The product in steps of y, for the runtimes that work in float32. The operands are without their
// zero points.
int64_t StepsInFloat(const lockstep_op& op, bool xnnpack, int way, const IntegerMath& math,
                     int64_t left, int64_t right) {
  const auto& [a, b, y] = op.add;
  if (way == 0 || (xnnpack && a.data != b.data))
    return math.Even(Site::kSum, static_cast<float>(left * right) * (a.scale * b.scale / y.scale));
  const float real = (static_cast<float>(left) * a.scale) * (static_cast<float>(right) * b.scale);
  // The activation may come after or before the rounding.
  if (!xnnpack)
    return math.Even(Site::kSum, (way == 1 ? real : Clamped(op.activation, real)) / y.scale);
  // XNNPACK makes a table for a * a, and adds the zero point before it rounds.
  const float inverse = 1 / y.scale, zero = static_cast<float>(y.zero_point);
  const float code = way == 1 ? std::fma(real, inverse, zero) : real * inverse + zero;
  return math.Even(Site::kSum, code) - y.zero_point;
}

template <typename T>
void Products(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace) {
  const auto& [a, b, y] = op.add;
  const IntegerMath math(arithmetic.single_rounding, seen, trace);
  const lockstep_derived_add derived = Derive(op, arithmetic).add;
  const Method method = arithmetic.MethodOf(op.mode);
  const bool xnnpack = method == Method::kXnnpack && XnnpackTakes(op);
  const bool in_float = xnnpack || method == Method::kFloat;
  const bool tanh = arithmetic.add_tanh && op.activation == LOCKSTEP_TANH;
  const Multiplier ratio = method == Method::kFloatRatio && arithmetic.way == 0
                               ? Split(a.scale * b.scale / y.scale)
                               : derived.y;
  const auto [low, high] =
      xnnpack ? EvenBounds(op.activation, y) : std::pair(derived.min, derived.max);
  NoteAddOperands<T>(op, seen);
  seen.NoteOutside<double>(Site::kScales, RatioOf(op.add), 0x1p-16, 255);
  for (int i = 0; i < y.count; ++i) {
    trace.BeginElement(i);
    const int64_t left = trace.Add("a", Values<T>(a)[SourceIndex(a, y, i)]) - a.zero_point;
    const int64_t right = trace.Add("b", Values<T>(b)[SourceIndex(b, y, i)]) - b.zero_point;
    const int64_t product = trace.Add("product", left * right);
    math.NoteExact(y.zero_point + static_cast<double>(product) * RatioOf(op.add), low, high);
    const int64_t steps = tanh       ? TanhInSteps(op, left, right)
                          : in_float ? StepsInFloat(op, xnnpack, arithmetic.way, math, left, right)
                                     : math.Rescale(Site::kSum, product, ratio);
    const int64_t code = math.Narrow<T>(Site::kSum, y.zero_point + steps);
    Values<T>(y)[i] =
        static_cast<T>(trace.Add("y", math.Clamp(Site::kActivation, code, low, high)));
  }
}

}  // namespace

void QuantizedMul(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
                  Trace& trace) {
  (op.mode == LOCKSTEP_MUL_UINT8  ? Products<uint8_t>
   : op.mode == LOCKSTEP_MUL_INT8 ? Products<int8_t>
                                  : Products<int16_t>)(op, arithmetic, seen, trace);
}

}  // namespace lockstep::reference
