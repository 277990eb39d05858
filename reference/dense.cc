// y = act(W·x + b), for each row of x.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "models/ops/view.h"
#include "reference/float_math.h"
#include "reference/integer_math.h"
#include "reference/kernels.h"
#include "reference/observe.h"

namespace lockstep::reference {
namespace {

bool IsXnnpack(Method method) {
  return method == Method::kXnnpack || method == Method::kXnnpackOnArm;
}

float WeightScale(const lockstep_op& op, int output) {
  return op.channels.count > 0 ? op.channels.scales[output] : op.dense.w.scale;
}

void FloatDense(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
                Trace& trace) {
  const lockstep_dense& dense = op.dense;
  const FloatMath math(DenseModeUnder(arithmetic, op.mode), arithmetic, seen, trace);
  lockstep_tensor w = dense.w;
  for (int row = 0; row < dense.rows; ++row) {
    trace.BeginStep(row, 0);
    const Operand x = math.Prepare(Site::kXRow, Row<float>(dense.x, row, dense.inputs));
    for (int j = 0; j < dense.outputs; ++j) {
      w.scale = WeightScale(op, j);
      const double sum =
          math.Dot(w, j, x) + (dense.bias.present ? Values<float>(dense.bias)[j] : 0);
      const double y = math.Activate(op.activation, trace.Add("sum", sum));
      Row<float>(dense.y, row, dense.outputs)[j] =
          trace.Add("y", RoundTo(arithmetic.value_format, static_cast<float>(y)));
    }
  }
}

// One of the five roundings. A runtime's method picks among them by the operator.
Method RoundingOf(const lockstep_dense& dense, Method method) {
  using enum Method;
  const bool bytes = dense.x.type != LOCKSTEP_INT16;
  if (method == kXnnpack) method = bytes ? kFloat : kTiesUp;
  if (method == kXnnpackOnArm) method = bytes ? kFloat : kRuy;
  // LiteRT's optimized kernels leave a 64-bit sum to its reference, if something asks for one.
  const bool wide = dense.sum_bits == 64 && (dense.bias.present || dense.has_bias_type);
  if (method == kOneStep || method == kNarrowSums || method == kDequantized ||
      (wide && (method == kTiesUp || method == kRuy)))
    return kDefined;
  if (method != kRuy) return method;
  return bytes && dense.rows == 1 && dense.outputs >= 4 && dense.inputs >= 8 ? kTiesUp : kOnce;
}

// A sum in steps of y. Runtimes differ in whether the product of two scales is rounded to float32.
int64_t Rescaled(const lockstep_op& op, const Arithmetic& arithmetic, int64_t sum, float w_scale,
                 Situations& seen, Trace& trace) {
  const lockstep_dense& dense = op.dense;
  const Method method = arithmetic.MethodOf(op.mode), rounding = RoundingOf(dense, method);
  const IntegerMath math(rounding == Method::kOnce, seen, trace);
  const float short_product = dense.x.scale * w_scale;
  const double ratio = double{dense.x.scale} * w_scale / dense.y.scale;
  if (rounding == Method::kDefined) return math.Round(Site::kSum, static_cast<double>(sum) * ratio);
  if (rounding == Method::kFloat) {
    const float factor =
        arithmetic.way == 0 ? short_product / dense.y.scale : static_cast<float>(ratio);
    return math.Even(Site::kSum, static_cast<float>(sum) * factor);
  }
  const Multiplier multiplier =
      Split(arithmetic.way == 0 ? ratio : double{short_product} / dense.y.scale);
  if (dense.sum_bits == 64 && (method == Method::kTwice || method == Method::kOnce))
    return math.Rescale64(Site::kSum, sum, multiplier);
  // What does not fit 32 bits has no rounding of this kind, but still has the defined result.
  if (sum != Saturate(sum, 32)) return math.Round(Site::kSum, static_cast<double>(sum) * ratio);
  return math.Rescale(Site::kSum, sum, multiplier,
                      rounding == Method::kTiesUp ? Ties::kUp : Ties::kAway);
}

// In steps of y: a rounding for each term, and a few for the scales.
template <typename T, typename Weight>
double Float32Doubt(const lockstep_dense& dense, int row, int j, double ratio) {
  double magnitudes =
      dense.bias.present ? std::fabs(static_cast<double>(CodeAt(dense.bias, j))) : 0;
  for (int k = 0; k < dense.inputs; ++k) {
    magnitudes += std::abs((Row<T>(dense.x, row, dense.inputs)[k] - dense.x.zero_point) *
                           (Row<Weight>(dense.w, j, dense.inputs)[k] - dense.w.zero_point));
  }
  return (dense.inputs + 5) * 0x1p-24 * magnitudes * ratio;
}

template <typename T, typename Weight>
void IntegerDense(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen,
                  Trace& trace) {
  const lockstep_dense& dense = op.dense;
  const IntegerMath math(/*single_rounding=*/false, seen, trace);
  const lockstep_derived_dense derived = Derive(op, arithmetic).dense;
  const bool xnnpack = IsXnnpack(arithmetic.MethodOf(op.mode));
  const auto [low, high] = xnnpack && sizeof(T) == 1 ? EvenBounds(op.activation, dense.y)
                                                     : std::pair(derived.min, derived.max);
  for (int row = 0; row < dense.rows; ++row) {
    const auto x = Row<T>(dense.x, row, dense.inputs);
    for (int j = 0; j < dense.outputs; ++j) {
      trace.BeginElement(row * dense.outputs + j);
      const auto w = Row<Weight>(dense.w, j, dense.inputs);
      int64_t products = 0;
      for (int k = 0; k < dense.inputs; ++k)
        products += int64_t{x[k] - dense.x.zero_point} * (w[k] - dense.w.zero_point);
      seen.NoteOutside<int64_t>(Site::kWProduct, trace.Add("products", products), INT32_MIN,
                                INT32_MAX);
      const int64_t bias = dense.bias.present ? Saturate(CodeAt(dense.bias, j), 62) : 0;
      int64_t sum = trace.Add("sum", products + bias);
      // A 64-bit sum has a 16-bit multiplier in most kernels, and so room for 48 bits.
      if (sum != Saturate(sum, std::min(dense.sum_bits, 48))) sum = math.Overflow(Site::kSum);
      const double ratio = double{dense.x.scale} * WeightScale(op, j) / dense.y.scale;
      seen.NoteOutside<double>(Site::kScales, ratio, 0x1p-32, 255);
      double steps = static_cast<double>(sum) * ratio;
      if (arithmetic.MethodOf(op.mode) == Method::kDequantized) {
        trace.Add(kDoubt, Float32Doubt<T, Weight>(dense, row, j, ratio));
        steps = Clamped(op.activation, steps * dense.y.scale) / dense.y.scale;
      }
      math.NoteExact(dense.y.zero_point + steps, low, high);
      const int64_t code = math.Narrow<T>(
          Site::kSum,
          dense.y.zero_point + Rescaled(op, arithmetic, sum, WeightScale(op, j), seen, trace));
      Row<T>(dense.y, row, dense.outputs)[j] =
          static_cast<T>(trace.Add("y", math.Clamp(Site::kActivation, code, low, high)));
    }
  }
}

}  // namespace

Mode DenseModeUnder(const Arithmetic& arithmetic, Mode mode) {
  return IsXnnpack(arithmetic.MethodOf(mode)) && IsHybrid(mode) ? LOCKSTEP_FC_HYBRID_ASYM : mode;
}

void Dense(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace) {
  NoteOperands(op, seen);
  (op.mode == LOCKSTEP_FC_UINT8  ? IntegerDense<uint8_t, uint8_t>
   : op.mode == LOCKSTEP_FC_INT8 ? IntegerDense<int8_t, int8_t>
   : op.mode == LOCKSTEP_FC_16X8 ? IntegerDense<int16_t, int8_t>
                                 : FloatDense)(op, arithmetic, seen, trace);
}

}  // namespace lockstep::reference
