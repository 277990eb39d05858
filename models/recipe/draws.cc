#include "models/recipe/draws.h"

#include <algorithm>
#include <bit>

#include "models/ops/size_limits.h"
#include "models/recipe/rules.h"

namespace lockstep::draws {
namespace {

// Every power of two is about as likely, and so are its two neighbours.
int DrawSize(const Chooser& choose, int largest) {
  const int power = 1 << choose.Between(0, std::bit_width(static_cast<unsigned>(largest)) - 1);
  const int size = choose.Pick({choose.Between(1, 3), choose.Between(1, 9), choose.Between(1, 40),
                                power + choose.Between(-1, 1), choose.Between(power, 2 * power)});
  return std::clamp(size, 1, largest + 1);
}

Dimension Rows(const Chooser& choose, int largest, int unknown_one_in) {
  const int size = choose.OneIn(2) ? DrawSize(choose, largest) : choose.Between(1, 3);
  return {choose.OneIn(200) ? 0 : size, choose.OneIn(unknown_one_in)};
}

}  // namespace

void Shapes(Recipe& recipe, const Chooser& choose) {
  const int rank = choose.Pick({1, 1, 2, 3, 4, choose.Between(0, kMaxRank)});
  const bool broadcasts =
      IsBinary(recipe.mode) && recipe.mode != LOCKSTEP_ADD_INT16_SHIFT && choose.OneIn(2);
  const bool resizable = choose.OneIn(6);
  const int long_axis = choose.OneIn(4) ? choose.Between(0, std::max(rank - 1, 0)) : rank - 1;
  recipe.binary.a = recipe.binary.b = {};
  for (int axis = 0; axis < rank; ++axis) {
    const int size = axis == long_axis ? DrawSize(choose, 1 << 17)
                     : rank > 4        ? choose.Between(1, 3)
                                       : DrawSize(choose, 16);
    const Dimension full = {choose.OneIn(150) ? 0 : size, resizable && choose.OneIn(2)};
    const Side spread = broadcasts ? choose.Pick({Side::kNeither, Side::kA, Side::kB}) : Side{};
    const Dimension one = {1, broadcasts && resizable && choose.OneIn(4)};
    recipe.binary.a.push_back(spread == Side::kA ? one : full);
    recipe.binary.b.push_back(spread == Side::kB ? one : full);
  }
  if (IsUnary(recipe.mode)) recipe.binary.b = {};
  if (broadcasts && choose.OneIn(3)) {
    Dimensions& shorter = choose.OneIn(2) ? recipe.binary.a : recipe.binary.b;
    shorter.erase(shorter.begin(), shorter.begin() + choose.Between(0, rank));
  }
}

void DenseRows(Recipe& recipe, const Chooser& choose) {
  Dimensions& rows = recipe.dense.rows = {};
  for (int axes = choose.Pick({1, 1, 1, 2, choose.Between(0, 4)}); axes > 0; --axes)
    rows.push_back(Rows(choose, axes == 1 ? 128 : 4, 8));
}

void ChannelAxis(Recipe& recipe, const Chooser& choose) {
  const int rank = static_cast<int>(recipe.binary.a.size());
  recipe.unary.channel_axis = rank > 0 && choose.OneIn(3) ? choose.Between(0, rank - 1) : -1;
}

From AnyFrom(const Chooser& choose) {
  return choose.OneIn(2) ? choose.Pick({From::kUint8, From::kInt8, From::kInt16}) : From::kFloat32;
}

void Batch(Recipe& recipe, const Chooser& choose) { recipe.layer.batch = Rows(choose, 16, 16); }
void Steps(Recipe& recipe, const Chooser& choose) { recipe.layer.steps = Rows(choose, 256, 6); }
int Width(const Chooser& choose) { return DrawSize(choose, 1024); }

void Outputs(Recipe& recipe, const Chooser& choose) {
  recipe.layer.outputs = choose.OneIn(2) ? choose.Pick({recipe.layer.cells, DrawSize(choose, 16),
                                                        DrawSize(choose, 64), Width(choose)})
                                         : 0;
}

void AuxInputs(Recipe& recipe, const Chooser& choose) {
  recipe.layer.aux_inputs = choose.Pick({0, recipe.layer.inputs, Width(choose)});
}

int RareWidth(const Chooser& choose) { return choose.OneIn(3) ? Width(choose) : 0; }

Directions RareDirection(const Chooser& choose) {
  return choose.OneIn(3) ? choose.Pick({Directions::kForward, Directions::kBackward})
                         : Directions::kBoth;
}

Side RareSide(const Chooser& choose) {
  return choose.OneIn(4) ? choose.Pick({Side::kA, Side::kB}) : Side::kNeither;
}

float Clip(const Chooser& choose) {
  if (!choose.OneIn(3)) return 0;
  return choose.Pick({0.5f, 1.0f, 8.0f, 100.0f, 0.001f, choose.Between(1, 300) / 100.0f});
}

int CellExponent(const Chooser& choose) {
  return choose.Pick(
      {Recipe().layer.cell_exponent, choose.Between(-15, -9), choose.Between(-15, -9)});
}

void AnyActivation(Recipe& recipe, const Chooser& choose) {
  const bool any = choose.OneIn(IsLstm(recipe.mode) ? 4 : 2);
  recipe.activation = any ? static_cast<Activation>(choose.Between(0, LOCKSTEP_SIGN_BIT))
                          : Recipe(recipe.mode).activation;
}

void Values(Recipe& recipe, const Chooser& choose) {
  const auto patterns = PatternsOf<ValuePattern>(recipe.mode);
  recipe.values = choose.OneIn(5) ? ValuePattern::kUniform : choose.Pick(patterns);
}

void Scales(Recipe& recipe, const Chooser& choose) {
  const auto patterns = PatternsOf<ScalePattern>(recipe.mode);
  const bool typical = IsQuantized(recipe.mode) ? choose.OneIn(4) : !choose.OneIn(3);
  recipe.scales = typical ? ScalePattern::kTypical : choose.Pick(patterns);
}

WeightPattern Weights(const Chooser& choose) {
  if (!choose.OneIn(3)) return WeightPattern::kRandom;
  return static_cast<WeightPattern>(choose.Between(1, std::size(kWeightPatternNames) - 1));
}

Host AnyHost(const Chooser& choose) {
  return static_cast<Host>(choose.Between(1, std::size(kHostNames) - 1));
}

ZeroPattern Zeros(const Chooser& choose) {
  return static_cast<ZeroPattern>(choose.Between(0, std::size(kZeroPatternNames) - 1));
}

// Those that do not fit become plain runs.
void Calls(Recipe& recipe, const Chooser& choose) {
  recipe.calls.resize(choose.Pick({1, 1, 1, 2, 2, 3, choose.Between(1, 8)}));
  for (CallKind& call : recipe.calls) {
    call = static_cast<CallKind>(choose.Between(0, static_cast<int>(CallKind::kQuiet)));
    if (call == CallKind::kWarm && IsLstm(recipe.mode) && choose.OneIn(3)) call = CallKind::kCell;
    for (const CallKind rare : {CallKind::kWeights, CallKind::kResize}) {
      if (Fits(rare, recipe) && choose.OneIn(4)) call = rare;
    }
  }
  const bool sets_state = recipe.calls[0] == CallKind::kWarm || recipe.calls[0] == CallKind::kCell;
  if (!sets_state && !choose.OneIn(4)) recipe.calls[0] = CallKind::kRun;
}

Placement Memory(const Chooser& choose) {
  return choose.Pick({Placement::kEnd, Placement::kEnd, Placement::kStart, Placement::kOdd});
}

}  // namespace lockstep::draws
