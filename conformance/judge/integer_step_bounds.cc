#include "conformance/judge/integer_step_bounds.h"

#include "models/ops/view.h"
#include "reference/kernels.h"

namespace lockstep {
namespace {

constexpr double kArgumentStep = 0x1p-12;  // Q3.12
// The 16-bit sigmoid and tanh of LiteRT and tflite-micro are this close to the true ones.
constexpr double kSigmoidError = 0x1p-12, kTanhError = 0x1p-11;

Interval operator+(Interval a, Interval b) { return {a.low + b.low, a.high + b.high}; }
Interval operator*(Interval a, double b) { return a * Interval::Exactly(b); }
Interval Clamped(Interval v, double low, double high) {
  return {std::clamp(v.low, low, high), std::clamp(v.high, low, high)};
}
Interval Saturated(Interval v, double step) { return Clamped(v, -32768 * step, 32767 * step); }

double Dot(const lockstep_tensor& matrix, int row, std::span<const int32_t> codes, int zero_point) {
  const auto weights = Row<int8_t>(matrix, row, matrix.shape[1]);
  int64_t sum = 0;
  for (size_t j = 0; j < weights.size(); ++j) sum += weights[j] * (codes[j] - zero_point);
  return static_cast<double>(sum);
}

double Bias(const lockstep_tensor& bias, int j) {
  if (!bias.present) return 0;
  return bias.type == LOCKSTEP_INT64 ? static_cast<double>(Values<int64_t>(bias)[j])
                                     : Values<int32_t>(bias)[j];
}

}  // namespace

std::vector<int32_t> Codes(const lockstep_tensor& tensor, int64_t first, int count) {
  const auto copy = [&](auto all) {
    return std::vector<int32_t>(all.begin() + first, all.begin() + first + count);
  };
  return tensor.type == LOCKSTEP_INT8 ? copy(Values<int8_t>(tensor))
                                      : copy(Values<int16_t>(tensor));
}

IntegerStepBounds::IntegerStepBounds(const lockstep_op& op, const Profile& profile, bool allowing)
    : op_(op),
      lstm_(op.lstm),
      derived_(reference::Derive(op, profile.arithmetic).lstm),
      as_micro_(reference::UsesMicroLstm(op, profile.arithmetic)),
      allowing_(allowing),
      cell_factor_(Interval::Around(
          1, 1.01 * std::fabs(std::ldexp(double{op.lstm.c.scale}, -derived_.cell_exponent) - 1))) {}

Interval IntegerStepBounds::Sigmoid(Interval v) const {
  const Interval exact = {1 / (1 + std::exp(-v.low)), 1 / (1 + std::exp(-v.high))};
  return Clamped(Widened(exact, kSigmoidError), 0, 1);
}

Interval IntegerStepBounds::Tanh(Interval v) const {
  return Clamped(Widened({std::tanh(v.low), std::tanh(v.high)}, kTanhError), -1, 1);
}

// A kernel may saturate each term, or the sum so far, or nothing. Each term may be a step off, and
// its multiplier may have only 15 bits, or be 0 for a ratio below 2^-32.
Intervals IntegerStepBounds::Argument(int index, std::span<const int32_t> x,
                                      std::span<const int32_t> h,
                                      std::span<const Interval> c) const {
  const lockstep_gate& gate = lstm_.gates[index];
  const lockstep_sequence& sequence = op_.sequence;
  const double step = gate.unit;
  Intervals v(sequence.cells);
  for (int j = 0; j < sequence.cells; ++j) {
    const double bias = gate.norm.present ? 0 : Bias(gate.bias, j);
    Interval exact, in_order, each;
    const auto add = [&](Interval term, lockstep_multiplier ratio) {
      if (ratio.multiplier == 0) term = Hull(term, {});
      term = Widened(term, step + 0x1p-15 * term.magnitude());
      exact = exact + term;
      in_order = Saturated(in_order + term, step);
      each = Saturated(each + Saturated(term, step), step);
    };
    const lockstep_derived_gate& ratios = derived_.gates[index];
    const double wx = Dot(gate.w, j, x, sequence.x.zero_point) + bias;
    const double rh = Dot(gate.r, j, h, sequence.h.zero_point);
    add(Interval::Exactly(wx * gate.w.scale * sequence.x.scale), ratios.w);
    add(Interval::Exactly(rh * gate.r.scale * sequence.h.scale), ratios.r);
    if (gate.peephole.present)
      add(c[j] * cell_factor_ * (Values<int16_t>(gate.peephole)[j] * double{gate.peephole.scale}),
          ratios.peephole);
    v[j] = Hull(Hull(exact, Saturated(exact, step)), Hull(in_order, each));
  }
  if (gate.norm.present) Normalize(gate, v);
  return v;
}

// LiteRT has the variance in whole squared steps, from a 2^20 / count that is rounded down, and the
// normalized value with 10 fraction bits.
void IntegerStepBounds::Normalize(const lockstep_gate& gate, Intervals& v) const {
  const auto count = static_cast<double>(v.size());
  const double step = gate.unit;
  double mean = 0, mean_radius = 0, variance = 0, squared_radius = 0, mean_square = 0;
  for (const Interval& element : v) {
    mean += element.middle() / count;
    mean_radius += element.radius() / count;
    squared_radius += element.radius() * element.radius() / count;
    mean_square += element.magnitude() * element.magnitude() / count;
  }
  for (const Interval& element : v) variance += std::pow(element.middle() - mean, 2) / count;
  const Interval deviation =
      Clamped(Interval::Around(std::sqrt(variance), std::sqrt(squared_radius)), 0, INFINITY);
  const double cut = allowing_ ? std::fmod(0x1p20, count) / 0x1p20 * mean_square + step * step : 0;
  const Interval spread =
      Widened(deviation * deviation + Interval{-cut, 0}, 0x1p-9 * step * std::sqrt(mean_square));
  // Below one squared step, kernels put in a variance of their own.
  const Interval inverse = spread.low < step * step
                               ? Interval{0, 1e4}
                               : Interval{1 / std::sqrt(spread.high), 1 / std::sqrt(spread.low)};
  for (size_t j = 0; j < v.size(); ++j) {
    const Interval centred = Widened(v[j] + Interval::Exactly(-mean), mean_radius + 0x1p-10 * step);
    const Interval normal =
        Widened(centred * inverse * Widened(Interval::Exactly(1), 0x1p-13), 0x1p-10);
    const Interval codes =
        normal * Values<int16_t>(gate.norm)[j] +
        Widened(Interval::Exactly(Bias(gate.bias, static_cast<int>(j)) / 1024), 1);
    const Interval exact = Widened(codes * gate.norm.scale, kArgumentStep);
    v[j] = Hull(exact, Saturated(exact, kArgumentStep));
  }
}

// m may be rounded to its 8 bits, or not. LiteRT saturates it as if its zero point were negated.
Intervals IntegerStepBounds::Project(const Intervals& m) const {
  const lockstep_tensor &weights = lstm_.projection, &h = op_.sequence.h;
  const double zero = lstm_.hidden_zero_point;
  Intervals as_reals, as_codes;
  for (const Interval& value : m) {
    const Interval steps = as_reals.emplace_back(value * (1.0 / lstm_.hidden_scale));
    const Interval codes = allowing_ ? NearestIntegers(steps) : steps;
    as_codes.push_back(
        Hull(Clamped(codes, -128 - zero, 127 - zero), Clamped(codes, -128 + zero, 127 + zero)));
  }
  const double ratio = double{weights.scale} * lstm_.hidden_scale / h.scale;
  Intervals next(op_.sequence.outputs);
  for (int j = 0; j < op_.sequence.outputs; ++j) {
    const auto product = [&](const Intervals& row) {
      Interval sum = Interval::Exactly(Bias(lstm_.projection_bias, j));
      for (size_t k = 0; const int8_t weight : Row<int8_t>(weights, j, weights.shape[1]))
        sum = sum + row[k++] * weight;
      return sum * ratio;
    };
    const Interval steps = Hull(product(as_reals), product(as_codes)),
                   zero_point = Interval::Exactly(h.zero_point);
    next[j] = steps + zero_point;
    if (lstm_.proj_clip == 0) continue;
    // LiteRT clips around the code 0, and not at all below one step.
    const double limit = lstm_.proj_clip / h.scale,
                 codes =
                     derived_.proj_clip < 0 ? INFINITY : static_cast<double>(derived_.proj_clip);
    next[j] = Hull(Clamped(steps, -limit, limit) + zero_point, Clamped(next[j], -codes, codes));
  }
  return next;
}

Intervals IntegerStepBounds::Step(int row, std::span<const int32_t> h,
                                  std::span<Interval> c) const {
  const lockstep_sequence& sequence = op_.sequence;
  const std::vector<int32_t> x = Codes(sequence.x, int64_t{row} * sequence.inputs, sequence.inputs);
  const double step = lstm_.c.scale;
  const Intervals pre_i = lstm_.cifg ? Intervals() : Argument(LOCKSTEP_INPUT_GATE, x, h, c);
  const Intervals pre_f = Argument(LOCKSTEP_FORGET_GATE, x, h, c);
  const Intervals pre_g = Argument(LOCKSTEP_CELL_GATE, x, h, c);
  for (size_t j = 0; j < c.size(); ++j) {
    const Interval f = Sigmoid(pre_f[j]);
    const Interval i = lstm_.cifg ? Widened({1 - f.high, 1 - f.low}, 0x1p-15) : Sigmoid(pre_i[j]);
    const Interval update = i * Tanh(pre_g[j]) * cell_factor_;
    const Interval sum = f * c[j] + Hull(update, Saturated(update, step));
    c[j] = Saturated(Widened(sum, 2 * step), step);
    if (lstm_.cell_clip == 0) continue;
    // The clip's code may be rounded either way. LiteRT has no clip below one code.
    const double down = std::min(std::floor(lstm_.cell_clip / step), 32767.0) * step;
    const double up = derived_.cell_clip < 0 ? INFINITY : down + step;
    c[j] = Hull(Clamped(c[j], -down, down), Clamped(c[j], -up, up));
  }
  Intervals m = Argument(LOCKSTEP_OUTPUT_GATE, x, h, c);
  for (size_t j = 0; j < c.size(); ++j) m[j] = Sigmoid(m[j]) * Tanh(c[j] * cell_factor_);
  if (lstm_.projection.present) return Project(m);
  for (Interval& value : m) {
    // LiteRT quantizes with the hidden intermediate, which is meant to be as h.
    const auto codes = [&](double scale, int zero_point) {
      return value * (1 / scale) + Interval::Exactly(zero_point);
    };
    const Interval as_h = codes(sequence.h.scale, sequence.h.zero_point);
    value = as_micro_ ? as_h : Hull(as_h, codes(lstm_.hidden_scale, lstm_.hidden_zero_point));
  }
  return m;
}

}  // namespace lockstep
