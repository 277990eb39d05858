#include "conformance/judge/add_allowance.h"

#include <array>

#include "base/array.h"
#include "models/ops/view.h"
#include "reference/kernels.h"

namespace lockstep {
namespace {

// Of two products in float32, either of which may be fused with the sum.
std::array<float, 3> Sums(int64_t a, float of_a, int64_t b, float of_b) {
  const auto x = static_cast<float>(a), z = static_cast<float>(b);
  const float first = x * of_a, second = z * of_b;
  return {first + second, std::fma(x, of_a, second), std::fma(z, of_b, first)};
}

// The sum in output steps, as the usual ways of working it out in float32 or float64 give it.
std::vector<double> FloatSums(const lockstep_add& add, int64_t a, int64_t b) {
  const float scale = add.y.scale;
  std::vector<double> steps = {
      (static_cast<double>(a) * add.a.scale + static_cast<double>(b) * add.b.scale) / scale};
  for (const float sum : Sums(a, add.a.scale, b, add.b.scale))
    steps.insert(steps.end(), {sum / scale, sum * (1 / scale)});
  for (const float sum : Sums(a, add.a.scale / scale, b, add.b.scale / scale)) steps.push_back(sum);
  return steps;
}

// The output's code before it is rounded, as ONNX Runtime's MLAS works it out in float32. Its
// portable loop dequantizes. Its x86 loops fold all three zero points into one constant, and add
// each raw code's product to that. Either operand may come first, and any product may be fused.
std::vector<float> MlasCodes(const lockstep_add& add, int64_t a, int64_t b) {
  struct Term {
    float ratio, code;
  };
  const auto term = [&](const lockstep_tensor& operand, int64_t value) {
    return Term{operand.scale / add.y.scale, static_cast<float>(value + operand.zero_point)};
  };
  const auto plus = [](float sum, float x, float factor) {
    return std::array{sum + x * factor, std::fma(x, factor, sum)};
  };
  const auto zero = static_cast<float>(add.y.zero_point);
  std::vector<float> codes;
  for (const float sum : Sums(a, add.a.scale, b, add.b.scale))
    codes.push_back(sum / add.y.scale + zero);
  const Term of_a = term(add.a, a), of_b = term(add.b, b);
  for (const float zeros : Sums(add.a.zero_point, of_a.ratio, add.b.zero_point, of_b.ratio)) {
    for (const auto& [first, second] : {std::pair(of_a, of_b), std::pair(of_b, of_a)}) {
      for (const float part : plus(zero - zeros, first.code, first.ratio)) {
        for (const float code : plus(part, second.code, second.ratio)) codes.push_back(code);
      }
    }
  }
  return codes;
}

}  // namespace

AddAllowance::AddAllowance(const lockstep_op& op, const Profile& profile)
    : op_(op), profile_(profile), derived_(reference::Derive(op, profile.arithmetic).add) {}

bool AddAllowance::Applies(Mode mode, const Profile& profile) {
  Profile allowances = AsItMattersIn(mode, profile);
  allowances.arithmetic = {.add_tanh = allowances.arithmetic.add_tanh,
                           .value_format = allowances.arithmetic.value_format};
  return allowances != Profile{.name = "", .full_weight_range = profile.full_weight_range};
}

Allowed AddAllowance::At(int index, double expected) const {
  const double a = Operand(op_.add.a, index), b = Operand(op_.add.b, index);
  if (!IsQuantized(op_.mode))
    return FloatAt(static_cast<float>(a), static_cast<float>(b), expected);
  return QuantizedAt(index, static_cast<int64_t>(a) - op_.add.a.zero_point,
                     static_cast<int64_t>(b) - op_.add.b.zero_point, expected);
}

double AddAllowance::Operand(const lockstep_tensor& operand, int index) const {
  const int source = reference::SourceIndex(operand, op_.add.y, index);
  if (operand.type == LOCKSTEP_FLOAT32) return Values<float>(operand)[source];
  return operand.type == LOCKSTEP_FLOAT16 ? HalfToFloat(Values<uint16_t>(operand)[source])
                                          : static_cast<double>(CodeAt(operand, source));
}

Allowed AddAllowance::FloatAt(float a, float b, double expected) const {
  const FloatFormat format = reference::FormatOf(op_.add, profile_.arithmetic);
  const bool narrowed = format != reference::FormatOf(op_.add);
  const auto activated = [&](float sum) {
    return reference::ActivatedSum(op_, profile_.arithmetic, sum);
  };
  const float unrounded = reference::Combine(op_.mode, a, b);
  const auto flushed = [&](double v) {
    return std::fabs(v) < LimitsOf(format).min_normal ? 0 : static_cast<float>(v);
  };
  Allowed element;
  if (narrowed) {
    element.in_range = !std::isinf(a) && !std::isinf(b) && !std::isinf(RoundTo(format, unrounded));
    element.exact = activated(unrounded);
    if (profile_.sum_format == FloatFormat::kFloat32) element.others.push_back(*element.exact);
  }
  if (profile_.flush_subnormals) {
    const float of_flushed =
        activated(RoundTo(format, reference::Combine(op_.mode, flushed(a), flushed(b))));
    element.others.insert(element.others.end(),
                          {of_flushed, flushed(of_flushed), flushed(expected)});
  }
  if (!std::isfinite(expected)) return element;
  if (AppliesTanh()) {
    // It may be put together from several operations in that format.
    element.range =
        Interval::Around(expected, profile_.activation_error + 4 * LimitsOf(format).unit);
  } else if (op_.add.y.type == LOCKSTEP_FLOAT32 && profile_.float_bits < FLT_MANT_DIG) {
    // Each operand and the sum may be rounded.
    const double magnitudes =
        std::min(IsSum(op_.mode) ? std::fabs(a) + std::fabs(b) : 2 * std::fabs(unrounded), FLT_MAX);
    element.range = Interval::Around(expected, std::ldexp(magnitudes, 1 - profile_.float_bits));
  }
  return element;
}

// a and b are without their zero points.
Allowed AddAllowance::QuantizedAt(int index, int64_t a, int64_t b, double expected) const {
  const lockstep_tensor& y = op_.add.y;
  const auto code = [&](double steps) {
    return std::min<double>(std::max<double>(y.zero_point + steps, derived_.min), derived_.max);
  };
  Allowed element;
  const int64_t addend = OpOf(op_.mode) == Op::kSub ? -b : b;
  const double a_real = static_cast<double>(a) * op_.add.a.scale,
               b_real = static_cast<double>(addend) * op_.add.b.scale;
  if (AppliesTanh()) {
    const double error =
        profile_.activation_error + 0x1p-22 * (std::fabs(a_real) + std::fabs(b_real));
    const Interval nearest =
        NearestIntegers(Interval::Around(std::tanh(a_real + b_real) / y.scale, error / y.scale));
    const int steps = profile_.one_step_add || profile_.add_tolerance > 0;
    return {.range = Interval{code(nearest.low) - steps, code(nearest.high) + steps}};
  }
  if (profile_.even_bounds && reference::UsesXnnpackAdd(op_, profile_.arithmetic)) {
    const auto [low, high] = reference::EvenBounds(op_.activation, y);
    element.others.push_back(static_cast<double>(
        std::clamp<int64_t>(y.zero_point + reference::XnnpackSum(op_, a, b), low, high)));
  }
  if (profile_.vector_add) {
    for (const int64_t sum : reference::VectorLoopSums(op_, derived_, index, a, b))
      element.others.push_back(code(static_cast<double>(sum)));
  }
  if (profile_.add_tolerance > 0)
    element.range = Interval::Around(expected, profile_.add_tolerance);
  if (profile_.add_in_float) {
    const auto [low, high] = reference::ActivationRange(op_.activation);
    const IntegerRange type = RangeOf(y.type);
    for (const double steps : FloatSums(op_.add, a, addend)) {
      // The activation may come before the rounding, which then decides a tie at its bound.
      const double activated =
          std::nearbyint(std::clamp<double>(steps, low / y.scale, high / y.scale));
      element.others.insert(element.others.end(),
                            {code(std::nearbyint(steps)), code(std::round(steps)),
                             std::clamp(y.zero_point + activated, static_cast<double>(type.min),
                                        static_cast<double>(type.max))});
    }
  }
  if (profile_.mlas_add && OpOf(op_.mode) == Op::kAdd) {
    for (const double unrounded : MlasCodes(op_.add, a, b))
      element.others.push_back(code(std::nearbyint(unrounded) - y.zero_point));
  }
  if (!profile_.one_step_add) return element;

  const double a_steps = a_real / y.scale, b_steps = b_real / y.scale;
  // Even an exact kernel may have its ratios in float32, which decides a near tie.
  const double rounding = 0x1p-23 * (std::fabs(a_steps) + std::fabs(b_steps));
  const Interval nearest = NearestIntegers(Interval::Around(a_steps + b_steps, rounding));
  const Interval range = {code(nearest.low) - 1, code(nearest.high) + 1};
  element.range = Hull(range, element.range.value_or(range));
  // At a clamp every kernel is exact, which would hide a bias.
  const double exact = code(a_steps + b_steps);
  if (exact > derived_.min && exact < derived_.max) element.exact = exact;
  return element;
}

}  // namespace lockstep
