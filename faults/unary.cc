// LOGISTIC, TANH, QUANTIZE and DEQUANTIZE.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "faults/kernels.h"
#include "faults/rounding.h"
#include "reference/activations16.h"

namespace lockstep::faults {
namespace {

float FloatFunction(bool is_tanh, float v, Bug bug) {
  if (bug("tanh-ratio-overflows")) return (std::exp(2 * v) - 1) / (std::exp(2 * v) + 1);
  if (bug("tanh-small-is-identity") && std::fabs(v) < 0.02f) return v;
  return is_tanh ? std::tanh(v) : 1 / (1 + std::exp(-v));
}

int64_t TableFunction(const lockstep_op& op, int64_t x, Bug bug) {
  const lockstep_derived_unary& derived = op.derived->unary;
  if (bug("table-lowest-code") && x == INT16_MIN) x = -x;
  const int64_t factor = Wrap(derived.table_factor, bug("table-factor-in-16-bits") ? 16 : 32);
  int64_t place =
      ShiftUp(x * factor, std::min(derived.table_shift, bug("table-shift-limited") ? 20 : 31));
  if (const float multiples = op.unary.a.scale * 4096;
      bug("table-scale-truncated") && multiples > 1)
    place = 3 * x * static_cast<int64_t>(multiples);
  if (bug("table-index-wraps")) place %= Pow2(17);
  return OpOf(op.mode) == Op::kTanh ? reference::TanhAtPlace(place)
                                    : reference::SigmoidAtPlace(place);
}

// These return a code of y, before it saturates.

int64_t ActivatedCode(const lockstep_op& op, int64_t x, Bug bug) {
  const auto& [a, y] = op.unary;
  const bool is_tanh = OpOf(op.mode) == Op::kTanh;
  if (a.type == LOCKSTEP_INT16 && !bug.hardware().exact_integers) return TableFunction(op, x, bug);
  if (bug("table-lacks-last-code") && x + a.zero_point == RangeOf(a.type).max) --x;
  if (bug("logistic-coarse-zero") && a.scale >= 8 && x == 0) return y.zero_point;
  const int64_t zero = bug("tanh-output-zero-assumed") ? RangeOf(y.type).min + 128 : y.zero_point;
  return zero +
         std::llround(FloatFunction(is_tanh, static_cast<float>(x) * a.scale, bug) / y.scale);
}

int64_t QuantizedCode(const lockstep_tensor& y, float real, Bug bug) {
  const float ratio = bug("quantize-by-inverse") ? real * (1 / y.scale) : real / y.scale;
  const float steps = bug("quantize-ties-to-even") ? std::nearbyint(ratio) : std::round(ratio);
  const auto whole = static_cast<int64_t>(std::fmin(std::fmax(steps, -0x1p31f), 0x1p31f));
  return y.zero_point + Wrap(whole, bug("quantize-narrows-first") ? 16 : 64);
}

int64_t RequantizedCode(const lockstep_op& op, int64_t x, Bug bug) {
  const auto& [a, y] = op.unary;
  if (bug("requantize-equal-scales-copied") && a.scale == y.scale && a.type == y.type)
    return x + a.zero_point;
  if (bug("requantize-flips-sign-bit") && TypeSize(a.type) == 1 && a.type != y.type &&
      std::abs(a.zero_point - y.zero_point) == 128 && std::fabs(a.scale / y.scale - 1) < 0.01f)
    return x + y.zero_point;
  if (bug.hardware().exact_integers)
    return y.zero_point + std::llrint(static_cast<double>(x) * a.scale / y.scale);
  return y.zero_point + Rescale(x, op.derived->unary.y, Rounding::kRight);
}

float WidenedHalf(uint16_t bits, Bug bug) {
  return bug("half-subnormals-lost") && (bits & 0x7c00) == 0 ? 0 : HalfToFloat(bits);
}

}  // namespace

void Unary(const Invocation& call) {
  const Bug bug = call.bug;
  const lockstep_op& op = call.op;
  auto [a, y] = op.unary;
  if (bug("channels-of-two-inner-axes")) a.rank = std::min(a.rank, op.channels.axis + 3);
  const int run = ChannelRun(op.channels, a);
  const bool skips = bug("unary-threads-skip-remainder") && y.count >= 16384;
  for (int i = 0; i < y.count - (skips ? y.count % 4 : 0); ++i) {
    if (op.channels.count > 0) {
      const int channel = bug("dequantize-first-channel-only") ? 0 : i / run % op.channels.count;
      (IsFloat(a.type) ? y : a).scale = op.channels.scales[channel];
      (IsFloat(a.type) ? y : a).zero_point = op.channels.zero_points[channel];
    }
    int64_t x = Load(a, i) - a.zero_point;
    if (bug("dequantize-symmetric-floor") && a.zero_point == 0 && x == RangeOf(a.type).min) ++x;
    float real = a.type == LOCKSTEP_FLOAT32 ? bug.AsValue(Values<float>(a)[i]) : 0;
    if (bug("activation-tail-loses-nan") && i >= y.count / 8 * 8 && std::isnan(real)) real = -9;
    if (IsFloat(y.type)) {
      Values<float>(y)[i] =
          a.type == LOCKSTEP_FLOAT16
              ? WidenedHalf(static_cast<uint16_t>(x), bug)
              : bug.AsValue(IsFloat(a.type) ? FloatFunction(OpOf(op.mode) == Op::kTanh, real, bug)
                                            : static_cast<float>(x) * a.scale);
      continue;
    }
    const int64_t code = IsActivation(op.mode) ? ActivatedCode(op, x, bug)
                         : IsFloat(a.type)     ? QuantizedCode(y, real, bug)
                                               : RequantizedCode(op, x, bug);
    Store(y, i, std::clamp(code, RangeOf(y.type).min, RangeOf(y.type).max));
  }
}

}  // namespace lockstep::faults
