#include "models/recipe/weight_values.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/hot.h"

namespace lockstep {
namespace {

using enum WeightPattern;

struct Weights {
  int rows() const { return static_cast<int>(units.size()) / width; }
  std::span<double> Row(int row) const { return units.subspan(int64_t{row} * width, width); }

  Part part;
  double gain;
  int width;
  std::span<double> units;
};

double Dot(std::span<double> a, std::span<double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Long random rows are nearly orthogonal anyway, so only those of one block are made exactly so.
void MakeOrthogonal(const Weights& weights) {
  const int block = std::min(weights.width, 16);
  for (int index = 0; index < weights.rows(); ++index) {
    const std::span<double> row = weights.Row(index);
    for (int earlier = index / block * block; earlier < index; ++earlier) {
      const std::span<double> other = weights.Row(earlier);
      const double share = Dot(row, other);
      for (int j = 0; j < weights.width; ++j) row[j] -= share * other[j];
    }
    const double length = std::sqrt(Dot(row, row));
    for (double& unit : row) unit = length > 1e-6 ? unit / length : 0;
  }
  for (double& unit : weights.units) unit = std::clamp(unit / weights.gain, -1.0, 1.0);
}

// As Keras starts a layer. A bias that the value pattern has made large stays.
void MakeInitial(const Weights& weights) {
  const auto [role, gate] = weights.part;
  if (role == Role::kR && weights.width > 1) return MakeOrthogonal(weights);
  if (role != Role::kNorm && role != Role::kBias && role != Role::kProjectionBias) return;
  const bool ones = role == Role::kNorm || (role == Role::kBias && gate == LOCKSTEP_FORGET_GATE);
  for (double& unit : weights.units) {
    if (std::fabs(unit) <= 1) unit = ones ? 1 / weights.gain : 0;
  }
}

// In single weights, blocks, whole rows or whole columns, and now and then all of them.
void Prune(const Weights& weights, Random random) {
  if (weights.part.role == Role::kNorm) return;
  constexpr int kAll = 1 << 20;
  constexpr std::pair<int, int> kBlocks[] = {
      {1, 1},  {1, 4},   {1, 8},    {1, 16},   {4, 1},    {4, 4},    {8, 8},
      {16, 1}, {16, 16}, {1, kAll}, {1, kAll}, {4, kAll}, {kAll, 1}, {kAll, kAll}};
  const auto [height, length] = random.Pick(kBlocks);
  const int kept_one_in = random.Pick({2, 2, 4});
  // Without any of these, the output would be constant.
  const auto [role, gate] = weights.part;
  const bool keeps_first =
      role == Role::kProjection || (role == Role::kW && gate == LOCKSTEP_CELL_GATE);
  for (int index = 0; index < weights.rows(); ++index) {
    Random blocks = random.Fork(index / height);
    const std::span<double> row = weights.Row(index);
    for (int start = 0; start < weights.width; start += length) {
      if (blocks.OneIn(kept_one_in) || (keeps_first && index < height && start == 0)) continue;
      std::ranges::fill(row.subspan(start, std::min(length, weights.width - start)), 0);
    }
  }
}

void RoundToFloat16(const Weights& weights) {
  for (double& unit : weights.units) {
    const double value = unit * weights.gain;
    if (std::fabs(value) < 6e4 && weights.gain > 1e-4)
      unit = HalfToFloat(FloatToHalf(static_cast<float>(value))) / weights.gain;
  }
}

void Apply(WeightPattern pattern, const Weights& weights, const Random& random) {
  if (pattern == kInitial) MakeInitial(weights);
  if (pattern == kPruned) Prune(weights, random);
  if (pattern == kFloat16) RoundToFloat16(weights);
}

// Each tensor has a pattern of its own, and a third of them miss it by one element. So a kernel
// that looks at only a part before it takes a short cut is caught.
void MakeTrained(const Weights& weights, Random random) {
  for (double& unit : weights.units) {
    if (IsMatrix(weights.part.role)) unit *= 0.3 + 0.7 * unit * unit;  // bell-shaped
  }
  const int last = static_cast<int>(weights.units.size()) - 1;
  const int spared = random.Pick({last, random.Between(0, last)});
  const double before = weights.units[spared];
  Apply(random.Pick({kRandom, kInitial, kInitial, kPruned, kFloat16}), weights, random.Fork(0));
  if (random.OneIn(3)) weights.units[spared] = before;
}

// The mean of this many uniform draws is nearly normal, with the range at 4.2 deviations.
constexpr int kBellDraws = 6;

LOCKSTEP_HOT void MakeBell(const Weights& weights, Random random) {
  if (!IsMatrix(weights.part.role)) return;
  for (double& unit : weights.units) {
    for (int draw = 1; draw < kBellDraws; ++draw) unit += random.Uniform(-1, 1);
    unit /= kBellDraws;
  }
}

}  // namespace

double WeightGain(const Recipe& recipe, Part part, int width, double gain) {
  // The gates' sums keep their spread.
  if (recipe.weights == kBell && IsMatrix(part.role)) return gain * std::sqrt(double{kBellDraws});
  if (recipe.weights != kInitial && recipe.weights != kTrained) return gain;
  if (part.role == Role::kNorm) return 1;
  // A row of length 1 has few elements beyond this.
  const bool orthogonal = part.role == Role::kR && width > 1 && recipe.weights == kInitial;
  return orthogonal ? std::min(1.0, 2.5 / std::sqrt(static_cast<double>(width))) : gain;
}

void ShapeWeights(const Recipe& recipe, Part part, double gain, int width, Random random,
                  std::span<double> units) {
  const Weights weights = {part, gain, width, units};
  if (recipe.weights == kTrained) return MakeTrained(weights, random);
  if (recipe.weights == kBell) return MakeBell(weights, random);
  Apply(recipe.weights, weights, random);
}

}  // namespace lockstep
