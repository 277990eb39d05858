#include "faults/float_math.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "faults/coarse_math.h"

namespace lockstep::faults {
namespace {

bool LooksZero(std::span<const float> row, Bug bug) {
  if (bug("zero-test-skips-tail") && row.size() > 4) row = row.first(row.size() / 4 * 4);
  if (bug("zero-test-by-sum")) return std::accumulate(row.begin(), row.end(), 0.0f) == 0;
  if (bug("constant-row-as-zero") && row.size() > 1) {
    return std::ranges::min(row) == std::ranges::max(row);
  }
  const float epsilon = bug("zero-test-with-epsilon") ? 1e-6f : 0;
  return std::ranges::all_of(row, [&](float v) { return std::fabs(v) <= epsilon; });
}

int8_t Level(double v, int low, Bug bug) {
  if (std::isnan(v)) return 0;
  const double whole = bug("quantizer-truncates") ? std::trunc(v) : std::round(v);
  const int high = bug("top-level-wraps") ? 128 : 127;
  return static_cast<int8_t>(static_cast<int>(std::clamp<double>(whole, low, high)));
}

void Quantize(Operand& operand, bool asymmetric, Bug bug) {
  std::span<const float> scanned = operand.values;
  if (bug("range-scan-skips-tail") && scanned.size() > 8) {
    scanned = scanned.first(scanned.size() / 8 * 8);
  }
  auto [low, high] = std::ranges::minmax(scanned);
  if (!(bug("range-excludes-zero") && low < high)) high = std::max(high, 0.0f);
  low = std::min(low, 0.0f);

  const bool uses_128 = asymmetric || bug("quantizer-range-128");
  double step =
      asymmetric ? (double{high} - low) / 255 : std::max(-low / (uses_128 ? 128 : 127), high / 127);
  if (bug("row-range-in-float") && std::isinf(high - low)) step = INFINITY;
  if (bug("scale-floor")) step = std::max(step, 1e-8);
  if (asymmetric) {
    const double zero_point = std::round(-128 - low / step);
    operand.zero_point =
        std::isnan(zero_point) ? 0 : static_cast<int>(std::clamp(zero_point, -128.0, 127.0));
  }
  operand.scale = static_cast<float>(step);
  for (const float v : operand.values) {
    operand.levels.push_back(Level(operand.zero_point + v / step, uses_128 ? -128 : -127, bug));
  }
}

// Lambert's continued fraction. Past 7.9, tanh is within 2.8e-7 of 1.
float RationalTanh(float v) {
  const float x = std::clamp(v, -7.9f, 7.9f);
  float tail = 29;
  for (int odd = 27; odd > 0; odd -= 2) tail = static_cast<float>(odd) + x * x / tail;
  return x / tail;
}

// e^-|v|, as 2^n times six terms of the series.
float PolynomialDecay(float v) {
  const float x = std::max(-std::fabs(v), -87.0f), n = std::round(x * std::numbers::log2e_v<float>);
  const float rest = std::fma(n, -std::numbers::ln2_v<float>, x);
  float series = 1;
  for (int power = 6; power > 0; --power) series = 1 + series * rest / static_cast<float>(power);
  return std::isnan(v) ? v : std::ldexp(series, static_cast<int>(n));
}

struct Moments {
  float mean = 0, variance = 0;
};

// Welford's method.
Moments RunningMoments(std::span<const float> v) {
  float mean = 0, squares = 0, count = 0;
  for (const float element : v) {
    const float change = element - mean;
    mean += change / ++count;
    squares += change * (element - mean);
  }
  return {mean, squares / count};
}

Moments WideMoments(std::span<const float> v) {
  const auto count = static_cast<double>(v.size());
  const double mean = std::accumulate(v.begin(), v.end(), 0.0) / count;
  double squares = 0;
  for (const double element : v) squares += element * element;
  return {static_cast<float>(mean),
          static_cast<float>(std::max(squares / count - mean * mean, 0.0))};
}

float Tanh(float v, Bug bug) {
  if (bug("activations-rational")) return RationalTanh(v);
  if (bug("activations-polynomial")) {
    const float decay = PolynomialDecay(2 * v);
    return std::copysign((1 - decay) / (1 + decay), v);
  }
  if (bug("tanh-12-bits")) return std::round(std::tanh(v) * 4096) / 4096;
  if (bug("tanh-linear-too-far") && std::fabs(v) < 0.03f) return v;
  if (bug("tanh-flat-too-soon") && std::fabs(v) >= 6) return std::copysign(1.0f, v);
  if (bug("tanh-overflows")) return (std::exp(v) - std::exp(-v)) / (std::exp(v) + std::exp(-v));
  if (bug("tanh-exponent-in-32-bits") && 2 * v * std::numbers::log2e >= 0x1p31) return -1;
  if (bug("tanh-table-one-short") && std::fabs(v) < 8)
    return std::tanh(v) * std::min(64 * (8 - std::fabs(v)), 1.0f);
  return std::tanh(v);
}

float Logistic(float v, Bug bug) {
  if (bug("activations-rational")) return 0.5f + 0.5f * RationalTanh(0.5f * v);
  if (bug("activations-polynomial")) {
    const float decay = PolynomialDecay(v);
    return (v < 0 ? decay : 1) / (1 + decay);
  }
  if (bug("hard-sigmoid")) return std::clamp(0.2f * v + 0.5f, 0.0f, 1.0f);
  if (bug("sigmoid-flat-too-soon") && v < -11) return 0;
  if (bug("sigmoid-range-nan") && v > 0) {
    const float e = std::exp(v);
    return e * e / (e * e + e);
  }
  if (bug("sigmoid-square-overflows") && std::isinf(v * v)) return NAN;
  return 1 / (1 + std::exp(-v));
}

}  // namespace

Sum::Sum(Bug bug)
    : bug_(bug),
      fused_(bug("sum-forward-fma") || bug("sum-reversed-fma") || bug("sum-pairwise-fma") ||
             bug("sum-8-lanes-fma")) {}

float Sum::Take() {
  float total = 0;
  if (bug_("sum-pairwise") || bug_("sum-pairwise-fma")) {
    total = Pairwise(terms_);
  } else if (bug_("sum-8-lanes") || bug_("sum-8-lanes-fma")) {
    total = InLanes();
  } else if (bug_("sum-split")) {
    total = InBlocks();
  } else {
    if (bug_("sum-reversed") || bug_("sum-reversed-fma")) std::ranges::reverse(terms_);
    for (const Term term : terms_) total = Plus(total, term);
  }
  terms_.clear();
  return total;
}

float Sum::Plus(float sum, Term term) const {
  return bug_.AsSum(fused_ ? std::fma(term.a, term.b, sum) : sum + bug_.AsSum(term.a * term.b));
}

float Sum::Pairwise(std::span<const Term> terms) const {
  if (terms.empty()) return 0;
  if (terms.size() <= 2) return Plus(Pairwise(terms.subspan(1)), terms[0]);
  return bug_.AsSum(Pairwise(terms.first(terms.size() / 2)) +
                    Pairwise(terms.subspan(terms.size() / 2)));
}

float Sum::InLanes() const {
  float lanes[8] = {};
  for (size_t i = 0; i < terms_.size(); ++i) lanes[i % 8] = Plus(lanes[i % 8], terms_[i]);
  for (int width = 4; width > 0; width /= 2) {
    for (int i = 0; i < width; ++i) lanes[i] = bug_.AsSum(lanes[i] + lanes[i + width]);
  }
  return lanes[0];
}

float Sum::InBlocks() const {
  float total = 0, block = 0;
  for (size_t i = 0; i < terms_.size(); ++i) {
    block = Plus(block, terms_[i]);
    if (i % 16 == 15) total = bug_.AsSum(total + std::exchange(block, 0.0f));
  }
  return bug_.AsSum(total + block);
}

Operand MakeOperand(std::span<const float> row, Numerics numerics, Bug bug) {
  Operand operand = {.values = row, .skipped = LooksZero(row, bug)};
  if (numerics != Numerics::kFloat && !operand.skipped) {
    Quantize(operand, numerics == Numerics::kHybridAsymmetric, bug);
  }
  return operand;
}

float Sigmoid(float v, Bug bug) {
  return bug.AsValue(Logistic(bug("shut-gate-leaks") ? std::max(v, -12.0f) : v, bug));
}

float Activate(Activation activation, float v, Bug bug) {
  if (activation == LOCKSTEP_SIGN_BIT) return std::signbit(v) ? 1 : 0;
  if (activation == LOCKSTEP_TANH) return bug.AsValue(Tanh(v, bug));
  const auto [low, high] = BoundsOf(activation, -INFINITY, INFINITY);
  return std::clamp(v, low, high);
}

void Normalize(std::span<float> v, int count, Bug bug) {
  Sum sum(bug);
  const size_t block = bug("norm-mean-of-blocks") ? 64 : v.size();
  float mean = 0;
  for (size_t start = 0; start < v.size(); start += block) {
    const std::span<float> part = v.subspan(start, std::min(block, v.size() - start));
    for (const float element : part) sum.Add(element);
    const size_t blocks = (v.size() + block - 1) / block;
    mean += sum.Take() / static_cast<float>(blocks > 1 ? blocks * part.size() : count);
  }
  mean = bug.AsValue(mean);
  const float centre = bug("norm-one-pass-variance") ? 0 : mean;
  for (const float element : v)
    sum.Add(bug.AsValue(element - centre), bug.AsValue(element - centre));
  float variance = bug.AsSum(sum.Take() / static_cast<float>(count));
  if (bug("norm-one-pass-variance")) variance = std::max(variance - mean * mean, 0.0f);
  if (bug("norm-one-pass-running") || bug("norm-one-pass-wide")) {
    const Moments moments = bug("norm-one-pass-wide") ? WideMoments(v) : RunningMoments(v);
    mean = moments.mean;
    variance = moments.variance;
  }
  float epsilon = bug("norm-epsilon-1e-12") ? 1e-12f : 1e-8f;
  if (bug("norm-epsilon-only-at-zero") && variance != 0) epsilon = 0;
  float inverse = bug.AsSum(1 / bug.AsSum(std::sqrt(bug.AsSum(variance + epsilon))));
  if (bug("large-norm-root-estimated")) inverse = KeepFractionBits(inverse, 14);
  for (float& element : v) element = bug.AsValue(bug.AsValue(element - mean) * inverse);
}

}  // namespace lockstep::faults
