#include "conformance/judge/products.h"

#include <Eigen/Core>
#include <cfloat>

#include "models/ops/view.h"

namespace lockstep {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXd;

// Out of line, so that Eigen's product is compiled once.
[[gnu::noinline]] Vector Times(const Matrix& matrix, const Eigen::Ref<const Vector>& vector) {
  return matrix * vector;
}

// The integers that v / step can round to under any tie rule, within the clamp.
Interval Levels(Interval v, Interval step, Interval clamp) {
  constexpr double kSlack = 0x1p-15;
  // A step that may be 0 leaves only the sign.
  const Interval ratio = v * Interval{1 / step.high, 1 / std::max(step.low, 1e-200)};
  return {std::clamp(std::ceil(ratio.low - kSlack - 0.5), clamp.low, clamp.high),
          std::clamp(std::floor(ratio.high + kSlack + 0.5), clamp.low, clamp.high)};
}

// Turns the row into levels, less the zero point, and returns their step.
Interval Quantize(bool asymmetric, const IntervalMath& math, Intervals& row) {
  Interval lowest, highest;
  for (const Interval& v : row) {
    lowest = {std::min(lowest.low, v.low), std::min(lowest.high, v.high)};
    highest = {std::max(highest.low, v.low), std::max(highest.high, v.high)};
  }
  if (lowest.low == highest.high) return {};
  const Interval step =
      math.Slack(4) *
      (asymmetric ? Interval{(highest.low - lowest.high) / 255, (highest.high - lowest.low) / 255}
                  : Interval{std::max(highest.low, -lowest.high) / 127,
                             std::max(highest.high, -lowest.low) / 127});
  // The zero point only moves the clamp, which starts at the lowest value's level.
  const Interval first = asymmetric ? Levels(lowest, step, {-255, 0}) : Interval::Exactly(-127);
  const double count = asymmetric ? 255 : 254;
  for (Interval& v : row) {
    v = {Levels(v, step, {first.low, first.low + count}).low,
         Levels(v, step, {first.high, first.high + count}).high};
  }
  return step;
}

}  // namespace

RowBounds::RowBounds(Mode mode, IntervalMath& math, const Intervals& row) {
  Intervals operand = row;
  for (Interval& v : operand) v = math.Loaded(v);
  if (IsHybrid(mode)) {
    for (Interval& v : operand) v = v.WithItsNoise();
    step = Quantize(IsAsymmetric(mode), math, operand);
  }
  middles.reserve(operand.size());
  radii.reserve(operand.size());
  for (const Interval& v : operand) {
    middles.push_back(v.middle());
    radii.push_back(v.radius());
    if (math.statistical()) noises.push_back(v.noise);
  }
}

struct WeightMatrix::Matrices {
  // Only a projection needs them.
  const Matrix& Squares() const {
    if (squares.size() == 0) squares = values.cwiseAbs2();
    return squares;
  }

  mutable Matrix squares;
  Matrix values, magnitudes;
  Matrix flushable;                 // the magnitudes that may count as zero; empty if none may
  Matrix nonzero;                   // empty if no weight is zero
  std::vector<double> alike_pairs;  // by row; empty but for the statistical bound of float weights
};

WeightMatrix::WeightMatrix(Mode mode, const IntervalMath& math, const lockstep_tensor& weights,
                           const float* row_scales) {
  for (int j = 0; IsHybrid(mode) && j < weights.shape[0]; ++j)
    hybrid_scales_.push_back(row_scales ? row_scales[j] : weights.scale);
  auto matrices = std::make_unique<Matrices>();
  matrices->values.resize(weights.shape[0], weights.shape[1]);
  if (IsHybrid(mode)) {
    std::ranges::copy(Values<int8_t>(weights), matrices->values.data());
  } else {
    std::ranges::copy(Values<float>(weights), matrices->values.data());
    const auto nonzero = matrices->values.array() != 0;
    if (!nonzero.all()) matrices->nonzero = nonzero.cast<double>();
    for (int j = 0; math.statistical() && j < weights.shape[0]; ++j) {
      const auto width = static_cast<size_t>(weights.shape[1]);
      matrices->alike_pairs.push_back(AlikePairs({matrices->values.row(j).data(), width}));
    }
  }
  matrices->magnitudes = matrices->values.cwiseAbs();
  const auto magnitudes = matrices->magnitudes.array();
  const double least = std::max<double>(math.flushed_below(), FLT_MIN);
  if (!IsHybrid(mode) && (magnitudes < least && magnitudes > 0).any())
    matrices->flushable = (magnitudes < least).select(magnitudes, 0);
  matrices_ = std::move(matrices);
}

WeightMatrix::~WeightMatrix() = default;

void WeightMatrix::AddProducts(const IntervalMath& math, const RowBounds& row,
                               std::span<Sum> sums) const {
  const auto middles = Vector::Map(row.middles.data(), std::ssize(row.middles));
  const auto radii = Vector::Map(row.radii.data(), std::ssize(row.radii));
  const Vector middle = Times(matrices_->values, middles);
  Vector radius =
      radii.isZero(0) ? Vector::Zero(middle.size()) : Times(matrices_->magnitudes, radii);
  if (!hybrid_scales_.empty()) {
    // The integer sum is exact; converting and scaling it are four roundings.
    for (int j = 0; j < middle.size(); ++j) {
      const Interval scale = row.step * Interval::Exactly(hybrid_scales_[j]);
      math.AddPart(Interval::Around(middle[j], radius[j]) * scale, sums[j], 4);
    }
    return;
  }
  const Vector largest = middles.cwiseAbs() + radii;
  const Vector magnitudes = Times(matrices_->magnitudes, largest);
  if (matrices_->flushable.size() > 0) radius += Times(matrices_->flushable, largest);
  const Vector used = (largest.array() != 0).cast<double>();
  const Vector terms = matrices_->nonzero.size() == 0 ? Vector::Constant(middle.size(), used.sum())
                                                      : Times(matrices_->nonzero, used);
  for (int j = 0; j < middle.size(); ++j) {
    sums[j].middle += middle[j];
    sums[j].radius += radius[j];
    sums[j].magnitudes += magnitudes[j];
    sums[j].terms += terms[j];
    if (math.narrow()) math.NotePart(Interval::Around(middle[j], radius[j]), sums[j]);
  }
  if (matrices_->alike_pairs.empty()) return;
  for (size_t j = 0; j < sums.size(); ++j) sums[j].alike_pairs += matrices_->alike_pairs[j];
  if (!radii.isZero(0)) Scatter(row, {radius.data(), sums.size()}, sums);
}

// The errors of an uncertain row may all have one sign, or each that of its value. Beyond that they
// know nothing of the weights, and so partly cancel, which replaces the `worst` that each sum has.
void WeightMatrix::Scatter(const RowBounds& row, std::span<const double> worst,
                           std::span<Sum> sums) const {
  const auto mapped = [](const std::vector<double>& values) {
    return Vector::Map(values.data(), std::ssize(values));
  };
  const Vector radii = mapped(row.radii);
  const Vector common =
      Times(matrices_->values, radii).cwiseAbs() +
      Times(matrices_->values, radii.cwiseProduct(mapped(row.middles).cwiseSign())).cwiseAbs();
  const Vector scattered = Times(matrices_->Squares(), radii.cwiseAbs2());
  const Vector noise = Times(matrices_->Squares(), mapped(row.noises).cwiseAbs2());
  for (int j = 0; j < std::ssize(sums); ++j) {
    sums[j].variance += noise[j];
    if (common[j] + 2 * std::sqrt(scattered[j]) >= worst[j]) continue;
    sums[j].radius += common[j] - worst[j];
    sums[j].variance += scattered[j];
  }
}

void WeightMatrix::CountAbsorbed(const IntervalMath& math, const RowBounds& row,
                                 std::span<Sum> sums) const {
  if (matrices_->alike_pairs.empty()) return;
  for (int j = 0; j < std::ssize(sums); ++j) {
    const double* const weights = matrices_->magnitudes.row(j).data();
    const double small = math.Absorbs(sums[j]);
    int64_t count = 0;
    for (size_t k = 0; k < row.middles.size(); ++k) {
      const double term = weights[k] * std::fabs(row.middles[k]);
      count += (term > 0) & (term < small);
    }
    sums[j].absorbed += static_cast<double>(count);
  }
}

}  // namespace lockstep
