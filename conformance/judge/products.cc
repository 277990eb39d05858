#include "conformance/judge/products.h"

#include <array>
#include <cfloat>
#include <cstring>

#include "base/hot.h"
#include "models/ops/view.h"

namespace lockstep {
namespace {

constexpr size_t kPanelRows = 8;

template <typename T>
void FillPanels(std::span<const T> weights, size_t columns, std::vector<float>& panels) {
  for (size_t row = 0; row * columns < weights.size(); ++row) {
    float* const column = &panels[row / kPanelRows * kPanelRows * columns + row % kPanelRows];
    for (size_t k = 0; k < columns; ++k) column[k * kPanelRows] = weights[row * columns + k];
  }
}

// Adds up each element of `terms(weight, row, column)` along each row, and gives `use` the row and
// its totals. The rows of a panel are the lanes of a vector.
[[gnu::always_inline]] inline void SumRows(const std::vector<float>& panels, size_t rows,
                                           size_t columns, auto terms, auto use) {
  using Totals = decltype(terms(0.0, 0, 0));
  constexpr size_t kCount = std::tuple_size_v<Totals>;
  const float* weights = panels.data();
  for (size_t first = 0; first < rows; first += kPanelRows) {
    double sums[kCount][kPanelRows] = {};
    for (size_t k = 0; k < columns; ++k, weights += kPanelRows) {
#pragma unroll
      for (size_t lane = 0; lane < kPanelRows; ++lane) {
        const Totals each = terms(double{weights[lane]}, first + lane, k);
#pragma unroll
        for (size_t n = 0; n < kCount; ++n) sums[n][lane] += each[n];
      }
    }
    double stored[kCount][kPanelRows];  // so that the sums stay in registers until here
    std::memcpy(stored, sums, sizeof sums);
    for (size_t lane = 0; lane < std::min(kPanelRows, rows - first); ++lane) {
      Totals totals;
      for (size_t n = 0; n < kCount; ++n) totals[n] = stored[n][lane];
      use(first + lane, totals);
    }
  }
}

// The integers that v / step can round to under any tie rule.
Interval Levels(Interval v, Interval inverse_of_step) {
  constexpr double kSlack = 0x1p-15;
  const Interval ratio = v * inverse_of_step;
  return {std::ceil(ratio.low - kSlack - 0.5), std::floor(ratio.high + kSlack + 0.5)};
}

// Turns the row into levels, less the zero point, and returns their step.
LOCKSTEP_HOT Interval Quantize(bool asymmetric, const IntervalMath& math, Intervals& row) {
  Interval lowest = {}, highest = {};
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
  // A step that may be 0 leaves only the sign.
  const Interval inverse = {1 / step.high, 1 / std::max(step.low, 1e-200)};
  // The zero point only moves the clamp, which starts at the lowest value's level.
  const Interval least = asymmetric ? Levels(lowest, inverse) : Interval::Exactly(-127);
  const Interval first = {std::clamp(least.low, -255.0, 0.0), std::clamp(least.high, -255.0, 0.0)};
  const double count = asymmetric ? 255 : 254;
  for (Interval& v : row) {
    const Interval levels = Levels(v, inverse);
    v = {std::clamp(levels.low, first.low, first.low + count),
         std::clamp(levels.high, first.high, first.high + count)};
  }
  return step;
}

LOCKSTEP_HOT void AddHybridProducts(const std::vector<float>& panels,
                                    std::span<const double> scales, const IntervalMath& math,
                                    const RowBounds& row, std::span<Sum> sums) {
  SumRows(
      panels, sums.size(), row.middles.size(),
      [middles = row.middles.data(), radii = row.radii.data()](double w, size_t, size_t k) {
        return std::array{w * middles[k], std::fabs(w) * radii[k]};
      },
      // The integer sum is exact; converting and scaling it are four roundings.
      [&](size_t j, std::array<double, 2> totals) __attribute__((always_inline)) {
        const Interval scale = {row.step.low * scales[j], row.step.high * scales[j]};
        math.AddPart(Interval::Around(totals[0], totals[1]) * scale, sums[j], 4);
      });
}

// Gives each product's own middle and radius too.
LOCKSTEP_HOT void AddFloatProducts(const std::vector<float>& panels, double flushed_below,
                                   const RowBounds& row, std::span<Sum> sums,
                                   std::span<std::array<double, 2>> parts) {
  const auto add = [&](auto radius_of) __attribute__((always_inline)) {
    SumRows(
        panels, sums.size(), row.middles.size(),
        [=, middles = row.middles.data(), radii = row.radii.data()](double w, size_t, size_t k) {
          const double largest = std::fabs(w) * (std::fabs(middles[k]) + radii[k]);
          return std::array{w * middles[k], radius_of(std::fabs(w), radii[k], largest), largest,
                            largest != 0 ? 1.0 : 0.0};
        },
        [&](size_t j, std::array<double, 4> totals) {
          sums[j].middle += totals[0];
          sums[j].radius += totals[1];
          sums[j].magnitudes += totals[2];
          sums[j].terms += totals[3];
          if (!parts.empty()) parts[j] = {totals[0], totals[1]};
        });
  };
  if (flushed_below == 0) return add([](double w, double radius, double) { return w * radius; });
  add([=](double w, double radius, double largest) {
    return w * radius + (w < flushed_below ? largest : 0);
  });
}

// The errors of an uncertain row may all have one sign, or each that of its value. Beyond that they
// know nothing of the weights, and so partly cancel, which replaces the radius that each part has.
LOCKSTEP_HOT void Scatter(const std::vector<float>& panels, const RowBounds& row,
                          std::span<const std::array<double, 2>> parts, std::span<Sum> sums) {
  SumRows(
      panels, sums.size(), row.middles.size(),
      [&](double w, size_t, size_t k) {
        const double error = w * row.radii[k], noise = w * row.noises[k];
        const double sign = (row.middles[k] > 0) - (row.middles[k] < 0);
        return std::array{error, error * sign, error * error, noise * noise};
      },
      [&](size_t j, std::array<double, 4> totals) {
        const double common = std::fabs(totals[0]) + std::fabs(totals[1]), scattered = totals[2],
                     worst = parts[j][1];
        sums[j].variance += totals[3];
        if (common + 2 * std::sqrt(scattered) >= worst) return;
        sums[j].radius += common - worst;
        sums[j].variance += scattered;
      });
}

LOCKSTEP_HOT void CountSmallTerms(const std::vector<float>& panels, const RowBounds& row,
                                  const double* small, std::span<Sum> sums) {
  SumRows(
      panels, sums.size(), row.middles.size(),
      [=, middles = row.middles.data()](double w, size_t j, size_t k) {
        const double term = std::fabs(w * middles[k]);
        return std::array{((term > 0) & (term < small[j])) ? 1.0 : 0.0};
      },
      [&](size_t j, std::array<double, 1> count) { sums[j].absorbed += count[0]; });
}

}  // namespace

RowBounds::RowBounds(Mode mode, IntervalMath& math, Intervals row)
    : middles(row.size()), radii(row.size()), noises(math.statistical() ? row.size() : 0) {
  for (Interval& v : row) v = math.Loaded(v);
  if (IsHybrid(mode)) {
    for (Interval& v : row) v = v.WithItsNoise();
    step = Quantize(IsAsymmetric(mode), math, row);
  }
  std::ranges::transform(row, middles.begin(), &Interval::middle);
  std::ranges::transform(row, radii.begin(), &Interval::radius);
  if (math.statistical()) std::ranges::transform(row, noises.begin(), &Interval::noise);
}

WeightMatrix::WeightMatrix(Mode mode, const IntervalMath& math, const lockstep_tensor& weights,
                           const float* row_scales) {
  const size_t rows = weights.shape[0], columns = weights.shape[1];
  panels_.resize((rows + kPanelRows - 1) / kPanelRows * kPanelRows * columns);
  if (IsHybrid(mode)) {
    FillPanels<int8_t>(Values<int8_t>(weights), columns, panels_);
    hybrid_scales_.assign(rows, weights.scale);
    if (row_scales) std::copy_n(row_scales, rows, hybrid_scales_.begin());
    return;
  }
  FillPanels<float>(Values<float>(weights), columns, panels_);
  const float least = std::max(static_cast<float>(math.flushed_below()), FLT_MIN);
  const auto may_be_flushed = [=](float w) { return (std::fabs(w) < least) & (w != 0); };
  if (std::ranges::count_if(panels_, may_be_flushed) > 0) flushed_below_ = least;
  for (int j = 0; math.statistical() && j < weights.shape[0]; ++j) {
    const std::span<const float> row = Row<float>(weights, j, weights.shape[1]);
    alike_pairs_.push_back(AlikePairs(std::vector<double>(row.begin(), row.end())));
  }
}

void WeightMatrix::AddProducts(const IntervalMath& math, const RowBounds& row,
                               std::span<Sum> sums) const {
  if (!hybrid_scales_.empty()) return AddHybridProducts(panels_, hybrid_scales_, math, row, sums);
  std::vector<std::array<double, 2>> parts(math.narrow() || math.statistical() ? sums.size() : 0);
  AddFloatProducts(panels_, flushed_below_, row, sums, parts);
  for (size_t j = 0; math.narrow() && j < sums.size(); ++j)
    math.NotePart(Interval::Around(parts[j][0], parts[j][1]), sums[j]);
  if (alike_pairs_.empty()) return;
  for (size_t j = 0; j < sums.size(); ++j) sums[j].alike_pairs += alike_pairs_[j];
  if (std::ranges::any_of(row.radii, std::identity())) Scatter(panels_, row, parts, sums);
}

void WeightMatrix::CountAbsorbed(const IntervalMath& math, const RowBounds& row,
                                 std::span<Sum> sums) const {
  if (alike_pairs_.empty()) return;
  std::vector<double> small(sums.size() + kPanelRows);
  std::ranges::transform(sums, small.begin(), [&](const Sum& sum) { return math.Absorbs(sum); });
  CountSmallTerms(panels_, row, small.data(), sums);
}

}  // namespace lockstep
