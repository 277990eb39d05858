#include "models/recipe/generator.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "models/ops/size_limits.h"
#include "models/recipe/defects.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

// In multiply-adds.
constexpr double kElementWork = 10, kActivationWork = 20, kWeightWork = 3;
constexpr int64_t kLargestBudget = int64_t{1} << 26;  // which keeps every case within size_limits.h

// Every power of two is about as likely, and so are its two neighbours.
int DrawSize(Random& random, int largest) {
  const int power = 1 << random.Between(0, std::bit_width(static_cast<unsigned>(largest)) - 1);
  const int size = random.Pick({random.Between(1, 3), random.Between(1, 9), random.Between(1, 40),
                                power + random.Between(-1, 1), random.Between(power, 2 * power)});
  return std::clamp(size, 1, largest + 1);
}

template <typename Enum>
Enum DrawFitting(Random& random, size_t count, Mode mode) {
  while (true) {
    const auto value = static_cast<Enum>(random.Between(0, static_cast<int>(count) - 1));
    if (Fits(value, mode)) return value;
  }
}

void DrawShapes(Recipe& recipe, Random& random) {
  const int rank = random.Pick({1, 1, 2, 3, 4, random.Between(0, kMaxRank)});
  const bool broadcasts = recipe.mode != LOCKSTEP_ADD_INT16_SHIFT && random.OneIn(2);
  const bool resizable = random.OneIn(6);
  const int long_axis = random.OneIn(4) ? random.Between(0, std::max(rank - 1, 0)) : rank - 1;
  recipe.a = recipe.b = {};
  for (int axis = 0; axis < rank; ++axis) {
    const int size = axis == long_axis ? DrawSize(random, 1 << 17)
                     : rank > 4        ? random.Between(1, 3)
                                       : DrawSize(random, 16);
    const Dimension full = {random.OneIn(150) ? 0 : size, resizable && random.OneIn(2)};
    const Side spread = broadcasts ? random.Pick({Side::kNeither, Side::kA, Side::kB}) : Side{};
    const Dimension one = {1, broadcasts && resizable && random.OneIn(4)};
    recipe.a.push_back(spread == Side::kA ? one : full);
    recipe.b.push_back(spread == Side::kB ? one : full);
  }
  if (broadcasts && random.OneIn(3)) {
    Dimensions& shorter = random.OneIn(2) ? recipe.a : recipe.b;
    shorter.erase(shorter.begin(), shorter.begin() + random.Between(0, rank));
  }
}

void DrawOperands(Recipe& recipe, Random& random) {
  const auto side = [&] {
    return random.OneIn(4) ? random.Pick({Side::kA, Side::kB}) : Side::kNeither;
  };
  recipe.same = random.OneIn(16);
  recipe.constant = side();
  recipe.in_place = side();
  recipe.pot_flag = random.OneIn(3);
}

void DrawRows(Recipe& recipe, Random& random) {
  const auto draw = [&](int largest, int unknown_one_in) {
    const int size = random.OneIn(2) ? random.Between(1, 3) : DrawSize(random, largest);
    return Dimension{random.OneIn(200) ? 0 : size, random.OneIn(unknown_one_in)};
  };
  recipe.batch = draw(16, 16);
  recipe.steps = draw(256, 6);
}

void DrawInputs(Recipe& recipe, Random& random) { recipe.inputs = DrawSize(random, 1024); }

void DrawCells(Recipe& recipe, Random& random) {
  recipe.cells = DrawSize(random, 1024);
  recipe.outputs = random.Pick({0, 0, 0, 0, recipe.cells, DrawSize(random, 16),
                                DrawSize(random, 64), DrawSize(random, 1024)});
}

template <bool Recipe::* option, int one_in>
void DrawOption(Recipe& recipe, Random& random) {
  recipe.*option = random.OneIn(one_in);
}

void DrawClips(Recipe& recipe, Random& random) {
  const auto clip = [&] {
    if (!random.OneIn(3)) return 0.0f;
    return random.Pick({0.001f, 0.5f, 1.0f, 8.0f, 100.0f, random.Between(1, 300) / 100.0f});
  };
  recipe.cell_clip = clip();
  recipe.proj_clip = clip();
}

void DrawCellScale(Recipe& recipe, Random& random) {
  recipe.cell_exponent = random.OneIn(3) ? -12 : random.Between(-15, -9);
}

void DrawActivation(Recipe& recipe, Random& random) {
  const bool any = random.OneIn(OpOf(recipe.mode) == Op::kLstm ? 4 : 2);
  recipe.activation = any ? static_cast<Activation>(random.Between(0, LOCKSTEP_SIGN_BIT))
                          : Recipe(recipe.mode).activation;
}

void DrawValues(Recipe& recipe, Random& random) {
  recipe.values = random.OneIn(5) ? ValuePattern::kUniform
                                  : DrawFitting<ValuePattern>(random, std::size(kValuePatternNames),
                                                              recipe.mode);
}

void DrawScales(Recipe& recipe, Random& random) {
  const bool typical = IsQuantized(recipe.mode) ? random.OneIn(4) : !random.OneIn(3);
  recipe.scales =
      typical ? ScalePattern::kTypical
              : DrawFitting<ScalePattern>(random, std::size(kScalePatternNames), recipe.mode);
}

void DrawZeros(Recipe& recipe, Random& random) {
  recipe.zeros = static_cast<ZeroPattern>(random.Between(0, std::size(kZeroPatternNames) - 1));
}

// Those that do not fit become plain runs.
void DrawCalls(Recipe& recipe, Random& random) {
  recipe.calls.resize(random.Pick({1, 1, 1, 2, 2, 3, random.Between(1, 8)}));
  for (CallKind& call : recipe.calls) {
    call = static_cast<CallKind>(random.Between(0, std::size(kCallKindNames) - 1));
    for (const CallKind rare : {CallKind::kWeights, CallKind::kResize}) {
      if (Fits(rare, recipe) && random.OneIn(4)) call = rare;
    }
  }
  if (recipe.calls[0] != CallKind::kWarm && !random.OneIn(4)) recipe.calls[0] = CallKind::kRun;
}

void DrawPlacement(Recipe& recipe, Random& random) {
  recipe.memory =
      random.Pick({Placement::kEnd, Placement::kEnd, Placement::kStart, Placement::kOdd});
}

using Part = void (*)(Recipe&, Random&);

constexpr Part kAddParts[] = {DrawShapes, DrawOperands, DrawActivation, DrawValues,
                              DrawScales, DrawZeros,    DrawCalls,      DrawPlacement};
constexpr Part kSequenceParts[] = {
    DrawRows, DrawInputs, DrawCells, DrawOption<&Recipe::time_major, 2>,
    DrawOption<&Recipe::fed_weights, 6>, DrawActivation, DrawValues, DrawScales, DrawCalls,
    DrawPlacement,
    // The rest are for an LSTM alone.
    DrawOption<&Recipe::cifg, 3>, DrawOption<&Recipe::peephole, 2>,
    DrawOption<&Recipe::proj_bias, 2>, DrawOption<&Recipe::layer_norm, 3>,
    DrawOption<&Recipe::diagonal, 8>, DrawOption<&Recipe::half_diagonal, 16>,
    DrawOption<&Recipe::inputs20, 6>, DrawOption<&Recipe::ignored_inputs, 12>,
    DrawOption<&Recipe::flat_state, 12>, DrawClips, DrawCellScale, DrawZeros};
constexpr size_t kRnnPartCount = 10;

std::span<const Part> PartsOf(Mode mode) {
  if (OpOf(mode) == Op::kAdd) return kAddParts;
  const std::span<const Part> parts = kSequenceParts;
  return OpOf(mode) == Op::kRnn ? parts.first(kRnnPartCount) : parts;
}

// The sizes above 1. Those in one list have to stay equal.
std::vector<std::vector<int*>> LargeSizes(Recipe& recipe) {
  std::vector<std::vector<int*>> sizes;
  if (OpOf(recipe.mode) == Op::kAdd) {
    sizes.resize(std::max(recipe.a.size(), recipe.b.size()));
    for (Dimensions* shape : {&recipe.a, &recipe.b}) {
      for (size_t axis = 0; axis < shape->size(); ++axis) {
        int& size = (*shape)[axis].size;
        if (size > 1) sizes[shape->size() - 1 - axis].push_back(&size);
      }
    }
  } else {
    sizes = {{&recipe.batch.size}, {&recipe.steps.size}, {&recipe.inputs}, {&recipe.cells}};
    (recipe.outputs == recipe.cells ? sizes.back() : sizes.emplace_back())
        .push_back(&recipe.outputs);
  }
  std::erase_if(sizes, [](const auto& equal) { return equal.empty() || *equal[0] <= 1; });
  return sizes;
}

// Cutting sizes at random, and not the largest first, leaves cases that are long in one direction.
Recipe Fitted(Recipe recipe, Random& random, int64_t budget) {
  if (recipe.same) recipe.b = {};
  recipe = WithoutMisfits(std::move(recipe));
  while (Work(recipe) > std::min(budget, kLargestBudget)) {
    const std::vector<std::vector<int*>> sizes = LargeSizes(recipe);
    if (sizes.empty()) break;
    const std::vector<int*> one = random.Pick(sizes), other = random.Pick(sizes);
    const std::vector<int*>& larger = *one[0] > *other[0] ? one : other;
    const int smaller = std::max(*larger[0] / 2 + (*larger[0] > 4 ? random.Between(0, 1) : 0), 1);
    for (int* size : larger) *size = smaller;
  }
  return WithoutMisfits(std::move(recipe));
}

double Largest(Dimension dimension) {
  return std::max(dimension.size, 1) + (dimension.unknown ? 3.0 : 0);
}

}  // namespace

int64_t Work(const Recipe& recipe) {
  double per_call = 0, once = 0;
  if (OpOf(recipe.mode) == Op::kAdd) {
    per_call = kElementWork;
    for (size_t axis = 1; axis <= std::max(recipe.a.size(), recipe.b.size()); ++axis) {
      const auto size = [&](const Dimensions& of) {
        return axis <= of.size() ? Largest(of[of.size() - axis]) : 1;
      };
      per_call *= std::max(size(recipe.a), size(recipe.b));
    }
  } else {
    const double gates = OpOf(recipe.mode) == Op::kLstm ? 4 : 1;
    const double outputs = recipe.outputs > 0 ? recipe.outputs : recipe.cells;
    const double weights = recipe.cells * (gates * (recipe.inputs + outputs) + recipe.outputs);
    const double per_row =
        weights + kActivationWork * gates * recipe.cells + kElementWork * (recipe.inputs + outputs);
    per_call = std::max(recipe.batch.size, 1) * Largest(recipe.steps) * per_row;
    once = kWeightWork * weights;
  }
  return static_cast<int64_t>(std::min(once + per_call * recipe.calls.size(), 0x1p62));
}

Recipe RandomRecipe(Random& random, std::optional<Mode> mode, int64_t budget) {
  Recipe recipe(mode ? *mode : random.Pick(kModes).mode);
  for (const Part draw : PartsOf(recipe.mode)) draw(recipe, random);
  recipe.seed = random.Between(0, 999'999'999);
  return Fitted(std::move(recipe), random, budget);
}

Recipe Mutated(Recipe recipe, Random& random, int64_t budget) {
  if (recipe.same) recipe.b = recipe.a;
  recipe.invalid.clear();
  for (int changes = random.Between(1, 4); changes > 0; --changes) {
    random.Pick(PartsOf(recipe.mode))(recipe, random);
  }
  recipe.seed = random.Between(0, 999'999'999);
  return Fitted(std::move(recipe), random, budget);
}

Recipe WithRandomDefect(Recipe recipe, Random& random) {
  if (std::exchange(recipe.same, false)) recipe.b = recipe.a;
  recipe.invalid = random.Pick(DefectNames(recipe.mode));
  return recipe;
}

}  // namespace lockstep
