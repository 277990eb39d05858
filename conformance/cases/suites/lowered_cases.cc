#include "conformance/cases/suites/lowered_cases.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "base/random.h"
#include "conformance/cases/suites/next_version.h"
#include "models/recipe/defects.h"
#include "models/recipe/generator.h"
#include "models/recipe/recipe_sizes.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

// Every size up to `dense`, then the powers of two up to `largest` with their neighbours.
std::vector<int> TailSizes(int dense, int largest) {
  std::vector<int> sizes(dense);
  std::iota(sizes.begin(), sizes.end(), 1);
  for (int power = 1; power <= largest; power *= 2) {
    if (power > dense + 1) sizes.insert(sizes.end(), {power - 1, power, power + 1});
  }
  return sizes;
}

class Aimer {
 public:
  Aimer(Mode mode, int round) : mode_(mode), random_(Random(round).Fork(ModeName(mode))) {}

  std::vector<Recipe> Cases() && {
    if (IsBinary(mode_)) AddBroadcasts();
    if (IsBinary(mode_)) AddScalarConstants();
    if (IsUnary(mode_)) AddUnary();
    if (IsConversion(mode_)) AddChannelAxes();
    if (IsDense(mode_)) AddDense();
    for (int count = IsDense(mode_) ? 150 : 80; count > 0; --count) Add(Telling(Drawn()));
    for (const std::string_view defect : DefectNames(mode_)) {
      Recipe recipe(mode_);
      if (IsUnary(mode_)) recipe.binary.a = Known({random_.Between(1, 9)});
      recipe.invalid = defect;
      if (!IsBinary(mode_)) Add(recipe);
    }
    if (mode_ == LOCKSTEP_FC_FLOAT) AddShortSums();
    return std::move(recipes_);
  }

 private:
  Recipe Drawn() { return RandomRecipe(Chooser::From(random_), mode_); }

  // With random options and hosts, but values that show an error in any element.
  Recipe Plain() {
    Recipe recipe = Drawn();
    const Recipe usual(mode_);
    recipe.values = usual.values, recipe.scales = usual.scales, recipe.zeros = usual.zeros;
    recipe.weights = usual.weights;
    recipe.calls.resize(std::min<size_t>(recipe.calls.size(), 2));
    if (random_.OneIn(2)) recipe.activation = usual.activation;
    return recipe;
  }

  // Under a pattern, a handful of outputs would often be all alike, and so prove nothing.
  static Recipe Telling(Recipe recipe) {
    if (IsDense(recipe.mode)) recipe.layer.cells = std::max(recipe.layer.cells, 4);
    if (IsElementwise(recipe.mode) && ElementCount(SizesOf(recipe.binary.a)) < 8) {
      const Recipe usual(recipe.mode);
      recipe.values = usual.values, recipe.scales = usual.scales, recipe.zeros = usual.zeros;
      recipe.activation = usual.activation;
    }
    return recipe;
  }

  void Add(Recipe recipe) {
    recipe.seed = random_.Between(0, kSeedsPerSuiteSeed - 1);
    recipes_.push_back(WithoutMisfits(std::move(recipe)));
  }

  // Calls `add` with a plain recipe for each pair of patterns.
  void ForEachPattern(auto add) {
    for (const ValuePattern values : PatternsOf<ValuePattern>(mode_)) {
      for (const ScalePattern scales : PatternsOf<ScalePattern>(mode_)) {
        Recipe recipe = Plain();
        recipe.values = values, recipe.scales = scales;
        if (random_.OneIn(2)) recipe.zeros = ZeroPattern::kMixed;
        add(recipe);
      }
    }
  }

  // Each form with rows of each length, few and many, in turn at each rank and with each constant.
  void AddBroadcasts() {
    int turn = 0;
    for (const int length : {5, 37, 130, 1030}) {
      for (const int rows : {3, 10}) {
        const Shape others[] = {{rows, length}, {length}, {rows, 1}, {1}};
        for (int form = 0; form < 9; ++form, ++turn) {
          Recipe recipe = Plain();
          const int rotated = turn + turn / 9;
          Shape whole = {rows, length}, other = others[form / 2 % 4];
          whole.insert(whole.begin(), rotated % 3 == 2 ? 3 : rotated % 3, 1);
          recipe.binary.a = Known(whole), recipe.binary.b = Known(other);
          if (form % 2 == 1) std::swap(recipe.binary.a, recipe.binary.b);
          recipe.binary.same = form == 8;
          recipe.binary.constant = static_cast<Side>(turn / 3 % 3);
          Add(recipe);
        }
      }
    }
  }

  // Runtimes fold a constant of one element away, though it still counts for the output's rank.
  void AddScalarConstants() {
    for (int draw = 0; draw < 48; ++draw) {
      Recipe recipe(mode_);
      const bool sweeps = draw % 3 == 0;
      if (draw % 3 == 1 || (!sweeps && OpOf(mode_) == Op::kMul))
        recipe.activation = random_.Pick({LOCKSTEP_RELU, LOCKSTEP_RELU6});
      recipe.values = sweeps                    ? ValuePattern::kSweep
                      : OpOf(mode_) == Op::kMul ? ValuePattern::kBounds
                                                : ValuePattern::kUniform;
      if (sweeps) recipe.scales = random_.Pick(PatternsOf<ScalePattern>(mode_));
      recipe.binary = {.a = Known({sweeps ? 4096 : random_.Between(20, 60)}),
                       .b = Known(Shape(draw / 3 % 3, 1)),
                       .constant = Side::kB,
                       .skip_b = random_.Between(1, 255)};
      if (draw % 4 == 3) {
        std::swap(recipe.binary.a, recipe.binary.b);
        std::swap(recipe.binary.skip_a, recipe.binary.skip_b);
        recipe.binary.constant = Side::kA;
      }
      Add(recipe);
    }
  }

  void AddChannelAxes() {
    for (int rank = 1; rank <= 5; ++rank) {
      for (int axis = 0; axis < rank; ++axis) {
        Recipe recipe(mode_);
        for (int left = rank; left > 0; --left) recipe.binary.a.push_back({random_.Between(2, 5)});
        recipe.unary.channel_axis = axis;
        if (RecipeProblem(recipe).empty()) Add(recipe);
      }
    }
  }

  void AddUnary() {
    const auto add = [&](Recipe recipe, const Shape& shape) {
      recipe.binary.a = Known(shape);
      recipe.unary.channel_axis = shape.size() > 1 ? random_.Between(-1, 2) : -1;
      Add(std::move(recipe));
    };
    for (const int size : TailSizes(40, 1024)) add(Plain(), {size});
    add(Plain(), {0});
    add(Plain(), {});
    add(Plain(), {(1 << 16) + 2 * random_.Between(0, 99) + 1});
    for (int round = OpOf(mode_) == Op::kQuantize ? 4 : 1; round > 0; --round) {
      ForEachPattern([&](const Recipe& recipe) {
        add(recipe, {random_.Between(2, 5), random_.Between(2, 9), random_.Between(9, 40)});
      });
    }
    // Every code, under each kind of scale. Powers of two have paths of their own.
    for (const ScalePattern scales : PatternsOf<ScalePattern>(mode_)) {
      const bool bytes = TypeSize(Info(mode_).values) == 1;
      for (int draw = scales == ScalePattern::kPot ? 6 : bytes ? 8 : 2; draw > 0; --draw) {
        Recipe recipe(mode_);
        recipe.values = ValuePattern::kSweep, recipe.scales = scales;
        recipe.zeros = draw <= 4 ? ZeroPattern::kTypical : ZeroPattern::kMixed;
        recipe.unary.from = static_cast<From>(draw % std::size(kFromNames));
        recipe = WithoutMisfits(recipe);
        const bool few =
            recipe.unary.from == From::kFloat32 ? bytes : recipe.unary.from != From::kInt16;
        add(recipe, {few ? 256 : 65536});
      }
    }
  }

  void AddDense() {
    const auto add = [&](Recipe recipe, int rows, int inputs, int outputs) {
      recipe.dense.rows = Known({rows});
      recipe.layer.inputs = inputs, recipe.layer.cells = outputs;
      Add(std::move(recipe));
    };
    const auto few = [&] { return random_.Between(1, 3); };
    const auto some = [&] { return random_.Between(5, 40); };
    // No call draws twice, since C++ leaves the order of arguments open.
    for (const int size : TailSizes(36, 256)) {
      const int rows = few(), other = some();
      add(Plain(), rows, size, other);
      add(Plain(), rows, other, size);
    }
    for (const int rows : TailSizes(18, 128)) {
      const int inputs = some(), outputs = some();
      add(Plain(), rows, inputs, outputs);
    }
    add(Plain(), 0, 5, 7);
    for (int round = 0; round < 2; ++round) {
      ForEachPattern([&](const Recipe& recipe) {
        const int rows = random_.Between(4, 9), inputs = some(), outputs = some();
        add(recipe, rows, inputs, outputs);
      });
    }
    // The gates of an LSTM and of a GRU. One row has a kernel of its own in most libraries.
    for (const int rows : {1, 16}) add(Plain(), rows, 128, rows == 1 ? 512 : 192);
    for (int activation = LOCKSTEP_NONE; activation <= LOCKSTEP_SIGN_BIT; ++activation) {
      Recipe recipe = Plain();
      recipe.activation = static_cast<Activation>(activation);
      add(recipe, 1, some(), 256 + activation);
    }
    for (int draw = 0; draw < 8 && mode_ == LOCKSTEP_FC_16X8; ++draw) {
      Recipe recipe(mode_);  // that passes 32 bits, and yet fits a microcontroller
      recipe.values = ValuePattern::kAligned;
      add(recipe, 1, 800, 2);
    }
    // Sums so long that a narrow accumulator wraps, whichever option sets its width.
    for (const int inputs : {520, 1280, 4100}) {
      for (const ValuePattern values : {ValuePattern::kUniform, ValuePattern::kAligned,
                                        ValuePattern::kPositive, ValuePattern::kSparse}) {
        for (const int options : {0, 1, 2}) {
          Recipe recipe = Plain();
          recipe.values = values;
          recipe.dense.no_bias = options > 0, recipe.dense.untyped = options == 2;
          recipe.dense.sum32 = false;
          add(recipe, 2, inputs + options, 9);
        }
      }
    }
  }

  // Only these prove much of hardware that sums in float16.
  void AddShortSums() {
    for (int draw = 0; draw < 120; ++draw) {
      Recipe recipe = Plain();
      recipe.dense.rows = Known({1 + draw % 5});
      recipe.layer.inputs = 1 + draw % 8, recipe.layer.cells = random_.Between(5, 70);
      Add(recipe);
    }
  }

  const Mode mode_;
  Random random_;
  std::vector<Recipe> recipes_;
};

}  // namespace

std::vector<Recipe> CasesLikeThoseOfAdd(std::span<const std::string> published, Mode mode) {
  const std::string start = fmt::format("add {} ", Info(mode).name);
  std::vector<Recipe> recipes;
  for (const std::string& name : published) {
    if (!name.starts_with(start)) continue;
    const bool always = name.find("=sweep") != name.npos || name.find("invalid=") != name.npos;
    if (!always && std::accumulate(name.begin(), name.end(), int{mode}) % 3 != 0) continue;
    Recipe recipe = ParseRecipe(name);
    recipe.mode = mode;
    if (RecipeProblem(recipe).empty()) recipes.push_back(std::move(recipe));
  }
  return recipes;
}

std::vector<Recipe> AimedCases(Mode mode, int round) { return Aimer(mode, round).Cases(); }

}  // namespace lockstep
