// LOGISTIC, TANH, QUANTIZE and DEQUANTIZE.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "models/ops/view.h"
#include "reference/activations16.h"
#include "reference/integer_math.h"
#include "reference/kernels.h"
#include "reference/observe.h"

namespace lockstep::reference {
namespace {

// The result for one element.
class UnaryMath {
 public:
  UnaryMath(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace)
      : op_(op),
        arithmetic_(arithmetic),
        method_(arithmetic.MethodOf(op.mode)),
        derived_(Derive(op, arithmetic).unary),
        math_(arithmetic.single_rounding, seen, trace) {}

  double Function(double v) const {
    const Site site = OpOf(op_.mode) == Op::kTanh ? Site::kTanh : Site::kSigmoid;
    NoteSaturation(site, v, math_.seen());
    math_.seen().NoteIf(v == 0, site, kZero);
    return site == Site::kTanh ? std::tanh(v) : 1 / (1 + std::exp(-v));
  }

  // `x` is without its zero point, here and below, and so is the result.
  int64_t Activate(int64_t x) const {
    const auto& [a, y] = op_.unary;
    const double steps = Function(static_cast<double>(x) * a.scale) / y.scale;
    NoteExact(steps, y);
    if (a.type != LOCKSTEP_INT16 || method_ == Method::kExact || method_ == Method::kOneStep)
      return std::llround(std::clamp(steps, -0x1p30, 0x1p30));
    const bool is_tanh = OpOf(op_.mode) == Op::kTanh;
    if (const int bits = IntegerBitsOfPolynomial(op_); bits > 0 && method_ == Method::kPolynomial)
      return is_tanh ? Tanh16(Saturate(x * Pow2(bits - 3), 16), 3) : Sigmoid16(x);
    const int64_t product = math_.In32Bits(Site::kA, x * derived_.table_factor);
    const int64_t place = ShiftUp(product, derived_.table_shift);
    return is_tanh ? TanhAtPlace(place) : SigmoidAtPlace(place);
  }

  int64_t Quantize(float x, const lockstep_tensor& y) const {
    NoteExact(double{x} / y.scale, y);
    const bool has_vectors = op_.channels.count == 0 && IsVectorMethod();
    if (!has_vectors)
      return method_ == Method::kFloat ? math_.Even(Site::kSum, x / y.scale)
                                       : math_.Round(Site::kSum, x / y.scale);
    return arithmetic_.way == 0 ? math_.Even(Site::kSum, x * (1 / y.scale))
                                : math_.Round(Site::kSum, double{x} / y.scale);
  }

  int64_t Requantize(int64_t x) const {
    const auto& [a, y] = op_.unary;
    const float ratio = a.scale / y.scale;
    NoteExact(static_cast<double>(x) * a.scale / y.scale, y);
    math_.seen().NoteOutside(Site::kScales, ratio, 0x1p-8f, 0x1p7f);
    const bool bytes = TypeSize(a.type) == 1 && TypeSize(y.type) == 1;
    if (method_ == Method::kFloat)
      return math_.Even(Site::kSum, static_cast<float>(x) * a.scale / y.scale);
    if (method_ == Method::kXnnpack && bytes && a.type == y.type && ratio >= 0x1p-8f &&
        ratio <= 0x1p7f)
      return ShiftUp(x * std::llrint(256 * ratio), 8);
    const bool in_vector = bytes && IsVectorMethod() && arithmetic_.way == 0;
    return math_.Rescale(Site::kSum, x, derived_.y, in_vector ? Ties::kUp : Ties::kAway);
  }

  float Dequantize(int64_t x, const lockstep_tensor& a) const {
    const float defined = math_.trace().Add(kExact, static_cast<float>(x) * a.scale);
    if (!IsVectorMethod() || op_.channels.count > 0 || arithmetic_.way == 0) return defined;
    const auto code = static_cast<float>(x + a.zero_point);
    const float offset = static_cast<float>(a.zero_point) * a.scale;
    return arithmetic_.way == 1 ? code * a.scale - offset : std::fma(code, a.scale, -offset);
  }

  template <typename T>
  void Store(int index, int64_t code) const {
    Values<T>(op_.unary.y)[index] =
        static_cast<T>(math_.trace().Add("y", math_.Narrow<T>(Site::kSum, code)));
  }

 private:
  bool IsVectorMethod() const { return method_ == Method::kVector || method_ == Method::kXnnpack; }

  void NoteExact(double steps, const lockstep_tensor& y) const {
    math_.NoteExact(y.zero_point + steps, RangeOf(y.type).min, RangeOf(y.type).max);
  }

  const lockstep_op& op_;
  const Arithmetic& arithmetic_;
  const Method method_;
  const lockstep_derived_unary derived_;
  const IntegerMath math_;
};

}  // namespace

void Unary(const lockstep_op& op, const Arithmetic& arithmetic, Situations& seen, Trace& trace) {
  const UnaryMath math(op, arithmetic, seen, trace);
  auto [a, y] = op.unary;
  const int run = ChannelRun(op.channels, a);
  for (int i = 0; i < y.count; ++i) {
    trace.BeginElement(i);
    if (op.channels.count > 0) {
      lockstep_tensor& codes = IsFloat(a.type) ? y : a;
      codes.scale = op.channels.scales[i / run % op.channels.count];
      codes.zero_point = op.channels.zero_points[i / run % op.channels.count];
    }
    const bool half = a.type == LOCKSTEP_FLOAT16;
    float real = 0;
    int64_t x = 0;
    if (IsFloat(a.type)) {
      real = trace.Add("a", half ? HalfToFloat(Values<uint16_t>(a)[i]) : Values<float>(a)[i]);
      NoteFloatOperand(half ? FloatFormat::kFloat16 : FloatFormat::kFloat32, real, seen);
    } else {
      x = trace.Add("a", NoteCode(a, CodeAt(a, i), seen)) - a.zero_point;
    }
    if (IsFloat(y.type)) {
      const double result = half              ? trace.Add(kExact, real)
                            : IsFloat(a.type) ? trace.Add(kExact, math.Function(real))
                                              : math.Dequantize(x, a);
      Values<float>(y)[i] = trace.Add("y", static_cast<float>(result));
      continue;
    }
    const int64_t code = y.zero_point + (IsActivation(op.mode) ? math.Activate(x)
                                         : IsFloat(a.type)     ? math.Quantize(real, y)
                                                               : math.Requantize(x));
    y.type == LOCKSTEP_UINT8  ? math.Store<uint8_t>(i, code)
    : y.type == LOCKSTEP_INT8 ? math.Store<int8_t>(i, code)
                              : math.Store<int16_t>(i, code);
  }
}

}  // namespace lockstep::reference
