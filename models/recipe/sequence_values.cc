#include "models/recipe/sequence_values.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>

#include "base/hot.h"

namespace lockstep {
namespace {

using enum ValuePattern;
using Units = std::span<double>;

constexpr int kSparseTerms = 16;

LOCKSTEP_HOT void FillUniformly(Random random, Units units) {
  for (double& unit : units) unit = random.Uniform(-1, 1);
}

LOCKSTEP_HOT void MakeExtreme(Random random, Units units) {
  for (double& unit : units) unit = random.OneIn(4) ? unit : std::copysign(1.0, unit);
}

LOCKSTEP_HOT void MakeAligned(Random random, Units units) {
  for (const double sign = random.Sign(); double& unit : units)
    unit = sign * (random.OneIn(16) ? std::fabs(unit) : 1);
}

bool IsRow(Role role) { return role == Role::kX || role == Role::kH; }
bool FeedsGate(Role role) {
  return role == Role::kW || role == Role::kR || role == Role::kPeephole;
}

bool IsUnbounded(Activation activation) {
  return activation == LOCKSTEP_NONE || activation == LOCKSTEP_RELU;
}

double MatrixGain(const Recipe& recipe, double strength, int width, int all_terms) {
  if (recipe.values == kAligned || recipe.values == kPositive) return strength / width;
  if (recipe.values == kSparse) width = all_terms = std::min(width, kSparseTerms);
  const double gain = strength / std::sqrt(static_cast<double>(width));
  if (Info(recipe.mode).numerics != Numerics::kFloat) return gain;
  // A float sum's bound grows with the square of its length. This keeps it below 0.001.
  return std::min(gain, 6000.0 / all_terms / width);
}

double OrdinaryGain(const Recipe& recipe, Role role) {
  const int outputs = recipe.layer.outputs > 0 ? recipe.layer.outputs : recipe.layer.cells;
  const int terms = recipe.layer.inputs + outputs;
  // With nothing to bound the state, a stronger recurrence would overflow in a long sequence.
  const bool unbounded = IsUnbounded(recipe.activation);
  switch (role) {
    case Role::kW:
      return MatrixGain(recipe, recipe.activation == LOCKSTEP_RELU6 ? 6 : 3, recipe.layer.inputs,
                        terms);
    case Role::kR:
      if (recipe.layer.diagonal) return 0.7;
      return MatrixGain(recipe, unbounded ? 0.7 : 1.5, outputs, terms);
    case Role::kProjection:
      return MatrixGain(recipe, unbounded ? 1.5 : 3, recipe.layer.cells, recipe.layer.cells);
    case Role::kPeephole:
    case Role::kBias:
    case Role::kProjectionBias:
      return 0.5;
    case Role::kC:
      return 2;
    default:
      return 1;
  }
}

double PatternFactor(const Recipe& recipe, Role role) {
  const bool integer = IsQuantized(recipe.mode);
  switch (recipe.values) {
    case kSaturate:
      if (!integer) return role == Role::kW ? 100 : 1;
      return FeedsGate(role) || role == Role::kNorm || role == Role::kC ? 16 : 1;
    case kTiny:  // Layer norm sees a tiny variance, or else the gates see tiny arguments.
      if (recipe.layer.layer_norm) return FeedsGate(role) ? (integer ? 0x1p-10 : 0x1p-13) : 1;
      if (FeedsGate(role) || role == Role::kProjection) return 1;
      return integer ? 0x1p-5 : 0x1p-11;
    case kHuge:  // Only a ratio above one half lets a rescaled sum pass 2^30.
      return integer && role == Role::kW ? 4 : 1;
    case kTies:  // A tie makes a hybrid result as uncertain as one step is large.
      return IsHybrid(recipe.mode) && IsRow(role) ? 0x1p-4 : 1;
    default:
      return 1;
  }
}

// Whether the tensor is a W whose even rows saturate their gate while x is positive.
bool Holds(const Recipe& recipe, Part part) {
  return recipe.values == kHold && part.role == Role::kW && part.gate != LOCKSTEP_OUTPUT_GATE;
}

// Whole levels of a hybrid quantizer, whose step is then exactly 1/128, and in some rows a tie.
void FillQuantizerTies(bool asymmetric, Random& random, Units units) {
  const double half = asymmetric && random.OneIn(8) ? 0.5 : 0;  // a tie in the zero point
  const double low = asymmetric ? -random.Between(60, 195) - half : -127;
  const double high = asymmetric ? low + 255 : 127;
  const int width = static_cast<int>(units.size());
  const int tie = random.OneIn(3) ? random.Between(0, width - 1) : -1;
  const int first = random.Between(0, width - 1);
  for (int j = 0; j < width; ++j) units[j] = random.Between(-60, 59) + (j == tie ? 0.5 : 0);
  units[first] = low;
  if (asymmetric) units[(first + 1) % width] = high;
  for (double& unit : units) unit /= 128;
}

void MakeTies(const Recipe& recipe, Part part, int row, Random& random, Units units) {
  if (IsHybrid(recipe.mode) && IsRow(part.role)) {
    return FillQuantizerTies(IsAsymmetric(recipe.mode), random, units);
  }
  if (!IsQuantized(recipe.mode)) {
    // Sums of eighths are exact.
    for (double& unit : units) unit = static_cast<int>(unit * 8.9) / 8.0;
    return;
  }
  // A sigmoid of exactly 0 is one half, which makes ties in the products that follow.
  const bool in_gate = FeedsGate(part.role) || part.role == Role::kBias || part.role == Role::kNorm;
  const bool silenced = in_gate && part.gate != LOCKSTEP_CELL_GATE && row % 2 == 0;
  if (silenced) std::ranges::fill(units, 0);
}

void MakeSpecialRow(Random& random, Units units) {
  const int kind = random.Between(0, 4);
  for (double& unit : units) {
    if (kind < 3) unit = std::fabs(unit) * (kind - 1);
  }
}

// Rows that a short cut could mistake for zero: one value alone, equal values, or a sum of zero.
void MakeStructuredRow(Random& random, Units units) {
  const int width = static_cast<int>(units.size());
  const int kind = random.Between(0, 5);
  const int anywhere = random.Between(0, width - 1);
  const int place = random.Pick({0, width - 1, width - 1, anywhere});
  const int sign = random.Sign();
  const double value = sign * random.Between(2, 5) / 16.0;
  if (kind == 0) return;
  std::ranges::fill(units, kind == 1 ? value : 0);
  units[place] = kind == 1 ? value : 3 * value;
  if (kind < 4 || width < 3) return;
  units[(place + 1) % width] = -value;
  units[(place + 2) % width] = -2 * value;
}

LOCKSTEP_HOT void MakeSparse(Random random, Units units) {
  const int width = static_cast<int>(units.size());
  // The last column stays, since that is where vector code has its tail.
  for (int j = 0; j + 1 < width; ++j) {
    units[j] = random.Between(1, width) > kSparseTerms ? 0 : units[j];
  }
}

// Rows that differ little or, in integers, not at all: a large mean and a tiny variance.
void MakeOffset(const Recipe& recipe, Random tensor, Units units) {
  const double deviation = IsQuantized(recipe.mode) ? tensor.Pick({0.0, 0.01, 0.03}) : 0.05;
  for (double& unit : units) unit = tensor.Uniform(-0.95, 0.95) + deviation * unit;
}

// Every other cell keeps all that it has and gains 1 a step, or stays saturated in an RNN.
void MakeLatch(const Recipe& recipe, Part part, int row, Units units) {
  if (part.role != Role::kBias || part.gate == LOCKSTEP_OUTPUT_GATE || row % 2 != 0) return;
  const double sign = part.gate == LOCKSTEP_CELL_GATE && row % 4 != 0 ? -1 : 1;
  units[0] = sign * (IsQuantized(recipe.mode) ? 14 : 40);
}

// An x that is positive, but for 16 steps in 96.
void MakePulse(int step, Units units) {
  for (double& unit : units) unit = step % 96 < 80 ? 0.8 + unit / 5 : 0;
}

// Every cell forgets nothing, and gains 1 a step while x is positive and loses 1 while it is zero,
// or the reverse. With an odd seed, the output gates are shut while x is positive.
void MakeCounters(const Recipe& recipe, Part part, int row, Units units) {
  if (part.role == Role::kX) return MakePulse(row, units);
  const bool follows_x = part.gate == LOCKSTEP_CELL_GATE ||
                         (part.gate == LOCKSTEP_OUTPUT_GATE && recipe.seed % 2 == 1);
  const double sign = part.gate == LOCKSTEP_CELL_GATE && row % 3 != 0 ? 1 : -1;
  if (part.role == Role::kW) {
    for (double& unit : units) unit = follows_x ? sign * (0.9 + unit / 10) : unit / 64;
  }
  if (part.role != Role::kBias) return;
  if (follows_x) units[0] = sign * (units[0] - 5);
  if (part.gate == LOCKSTEP_INPUT_GATE || part.gate == LOCKSTEP_FORGET_GATE) units[0] += 20;
}

// The biases of 32 cells step from -24 to 24, in another order for each gate. Over many rows, the
// products fill the gaps.
void MakeRamp(Part part, int row, Units units) {
  if (part.role == Role::kBias)
    units[0] = 1.5 * (row * (2 * part.gate + 1) % 32 - 16) + units[0] / 2;
}

// In each cell one gate's argument lies at a value where tables and polynomials end, or just
// beside it. The products move half of them a little.
void MakeEdges(const Recipe& recipe, Part part, int row, Random& random, Units units) {
  if (IsLstm(recipe.mode) && row % 4 != part.gate) return;
  if (FeedsGate(part.role) || part.role == Role::kNorm) {
    for (double& unit : units) unit *= row / 4 % 2 / 16.0;
  }
  if (part.role != Role::kBias) return;
  const double edge =
      random.Pick({8.0, 8.0, 8.0, 4.0, 16 / 3.0, 32 / 3.0, 16.0, 5.0, 6.0, 7.0, 9.0, 10.0, 12.0});
  const double beside = random.Pick({0.0, 0.0, -0x1p-12, 0x1p-12, -0x1p-7});
  units[0] = random.Sign() * (edge + beside);
}

// Every other cell forgets nothing and lets nothing in, so that whatever leaks adds up.
void MakeShut(Part part, int row, Units units) {
  if (part.role != Role::kBias || part.gate == LOCKSTEP_OUTPUT_GATE || row % 2 != 0) return;
  units[0] = part.gate == LOCKSTEP_CELL_GATE     ? std::copysign(3.0, units[0])
             : part.gate == LOCKSTEP_FORGET_GATE ? 30
                                                 : -30;
}

// Unlike a latch, these cells let go when x does.
void MakeHold(const Recipe& recipe, Part part, int row, Random& random, Units units) {
  if (part.role == Role::kX) MakePulse(row, units);
  if (!Holds(recipe, part)) return;
  const double sign = part.gate == LOCKSTEP_CELL_GATE && row % 4 != 0 ? -1 : 1;
  const double strength = row < 4 ? 1 : random.Uniform(0.2, 1);
  for (double& unit : units) unit = row % 2 == 0 ? sign * strength * (0.9 + unit / 10) : unit / 8;
}

// A magnitude of any order up to 2^(highest + 1). Half are from 2 to 128, where one approximation
// after another gives up.
double AnyMagnitude(int highest, Random& random) {
  const int exponent = random.Between(1, random.OneIn(2) ? std::min(highest, 6) : highest);
  return PowerOfTwo(exponent) * random.Uniform(1, 2);
}

// The biases carry the magnitudes, and the products move the arguments around them.
void MakeHuge(const Recipe& recipe, Part part, Random& random, Units units) {
  const bool integer = IsQuantized(recipe.mode);
  for (double& unit : units) {
    if (part.role == Role::kC && !integer && random.OneIn(4)) unit *= AnyMagnitude(30, random);
  }
  if (part.role != Role::kBias) return;
  const bool feeds_state = part.gate == LOCKSTEP_CELL_GATE && IsUnbounded(recipe.activation);
  if (!random.OneIn(part.gate == LOCKSTEP_CELL_GATE ? 2 : 3)) {
    units[0] /= 2;
  } else if (!integer && feeds_state) {
    units[0] *= AnyMagnitude(8, random);
  } else {
    // The expansion limits an integer bias to what the rescaling can take.
    const double size =
        random.OneIn(integer ? 3 : 12) ? FLT_MAX : AnyMagnitude(integer ? 18 : 126, random);
    units[0] = std::copysign(size, units[0]);
  }
}

}  // namespace

double Gain(const Recipe& recipe, Part part, Random random) {
  const bool sets_biases = recipe.values == kHuge || recipe.values == kCount ||
                           recipe.values == kRamp || recipe.values == kEdges ||
                           recipe.values == kShut;
  if (sets_biases && part.role == Role::kBias) return 1;
  double gain = OrdinaryGain(recipe, part.role) * PatternFactor(recipe, part.role);
  if (Holds(recipe, part)) gain = 24.0 / recipe.layer.inputs;
  if (recipe.values == kCount && part.role == Role::kW) gain = 96.0 / recipe.layer.inputs;
  const bool on_grid = (recipe.values == kTies || recipe.values == kStructured) && IsRow(part.role);
  if (!on_grid) gain *= random.Fork(static_cast<int>(part.role) * 4 + part.gate).Uniform(0.7, 1.3);
  if (recipe.scales != ScalePattern::kExtreme) return gain;
  if (IsQuantized(recipe.mode)) {
    if (!FeedsGate(part.role)) return gain;
    Random own = random.Fork("extreme").Fork(static_cast<int>(part.role) * 4 + part.gate);
    return gain * PowerOfTwo(own.Pick({-40, -20, -12, -6, 0, 0, 0, 3, 6}));
  }
  // Inputs up to the largest float. Their weights must not become subnormal.
  if (recipe.values == kHuge && part.role == Role::kX) return 0.99 * FLT_MAX;
  if (recipe.values == kHuge) return part.role == Role::kW ? gain * 0x1p-100 : gain;
  // Huge inputs on minute weights, or the reverse.
  const int exponent = random.Fork("extreme").Pick({-80, -40, -17, 17, 40, 80});
  if (part.role == Role::kX) return gain * PowerOfTwo(exponent);
  return part.role == Role::kW ? gain * PowerOfTwo(-exponent) : gain;
}

void FillUnits(const Recipe& recipe, Part part, int row, Random tensor, Units units) {
  Random plain = tensor.Fork(row);
  // A fork by a word is slow, and most patterns draw nothing for a matrix, which has most rows.
  constexpr ValuePattern kDrawForMatrices[] = {kExtremes, kMinus128, kAligned, kSparse,
                                               kHold,     kHuge,     kPositive};
  const bool draws =
      recipe.values != kUniform &&
      (!IsMatrix(part.role) || std::ranges::count(kDrawForMatrices, recipe.values) > 0);
  Random random = draws ? plain.Fork("pattern") : plain;
  FillUniformly(plain, units);
  if (part.role == Role::kNorm) {
    for (double& unit : units) unit = (unit + std::copysign(0.5, unit)) / 1.5;
  }
  const bool operand = IsMatrix(part.role) || IsRow(part.role) || part.role == Role::kPeephole;
  switch (recipe.values) {
    case kTies:
      return MakeTies(recipe, part, row, random, units);
    case kExtremes:
    case kMinus128:
      if (!operand) return;
      MakeExtreme(random, units);
      if (!IsAsymmetric(recipe.mode) || !IsRow(part.role)) return;
      // From -1 to 1 the quantizer would have a tie at both ends.
      for (double& unit : units) unit = std::max(unit, -127.0 / 128);
      return;
    case kAligned:  // Products of one sign reach the largest sums.
      if (!operand) return;
      return MakeAligned(random, units);
    case kSpread:  // One outlier a row, and rows of unlike sizes.
      if (!IsRow(part.role)) return;
      for (const double size = PowerOfTwo(-random.Between(0, 6)); double& unit : units) {
        unit *= size * PowerOfTwo(-random.Between(0, 6));
      }
      units[random.Between(0, static_cast<int>(units.size()) - 1)] *= 8;
      return;
    case kNonFinite:
      if (part.role != Role::kX || random.OneIn(2)) return;
      for (double& unit : units) {
        constexpr double kInfinity = std::numeric_limits<double>::infinity();
        unit = random.Pick({std::numeric_limits<double>::quiet_NaN(), kInfinity, -kInfinity, 3e38,
                            1e-38, unit, unit, 0.0});
      }
      return;
    case kSparse:
      if (IsMatrix(part.role)) MakeSparse(random, units);
      return;
    case kRows:
      if (IsRow(part.role)) MakeSpecialRow(random, units);
      return;
    case kStructured:
      if (IsRow(part.role)) MakeStructuredRow(random, units);
      return;
    case kPlateau:  // Gate sums whose mean is hundreds of times their deviation.
      for (double& unit : units) {
        if (FeedsGate(part.role)) unit = 0.9 + unit / 100;
        if (part.role == Role::kX) unit = 0.6 + unit / 3;
      }
      return;
    case kZero:
      if (part.role == Role::kX) std::ranges::fill(units, 0);
      return;
    case kLatch:
      return MakeLatch(recipe, part, row, units);
    case kHold:
      return MakeHold(recipe, part, row, random, units);
    case kCount:
      return MakeCounters(recipe, part, row, units);
    case kRamp:
      return MakeRamp(part, row, units);
    case kEdges:
      return MakeEdges(recipe, part, row, random, units);
    case kShut:
      return MakeShut(part, row, units);
    case kHuge:
      return MakeHuge(recipe, part, random, units);
    case kPositive:  // Unlike terms of one sign, so that a sum's roundings show any bias.
      if (!IsMatrix(part.role) && !IsRow(part.role)) return;
      for (const int sign = IsMatrix(part.role) ? random.Sign() : 1; double& unit : units)
        unit = sign * std::fabs(unit);
      return;
    case kOffset:
      if (FeedsGate(part.role)) MakeOffset(recipe, tensor.Fork("common"), units);
      return;
    default:
      return;
  }
}

}  // namespace lockstep
