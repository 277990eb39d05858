#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "conformance/cases/suites/factors.h"
#include "conformance/cases/suites/plan/plan.h"
#include "conformance/explore/kernel_sizes.h"
#include "conformance/explore/variation.h"
#include "models/recipe/kind.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

using Names = std::set<std::string>;

// What a case brings to a production size: pairs of levels, and single ones to the larger sizes.
Names GoalsOf(const Recipe& recipe, bool with_pairs) {
  std::vector<std::string> levels;
  for (const auto& [factor, level] : LevelsOf(recipe)) {
    if (factor != "c" && factor != "c=production") levels.push_back(factor + ' ' + level);
  }
  Names goals(levels.begin(), levels.end());
  for (size_t one = 0; one < levels.size() && with_pairs; ++one) {
    for (size_t other = 0; other < one; ++other) goals.insert(levels[other] + ", " + levels[one]);
  }
  levels.push_back(fmt::format("scales {}", static_cast<int>(recipe.scales)));
  levels.push_back(fmt::format("zeros {}", static_cast<int>(recipe.zeros)));
  levels.push_back(fmt::format("cell_scale {}", recipe.layer.cell_exponent));
  for (const std::string& level : levels) {
    if (recipe.layer.cells >= 128) goals.insert("large, " + level);
  }
  return goals;
}

class Producer {
 public:
  Producer(std::span<const Recipe> gate, Random random)
      : gate_(gate), random_(random), is_main_(!IsSparedInGate(gate[0].mode)) {
    for (const Recipe& recipe : gate) {
      if (std::ranges::count(kProductionCells, recipe.layer.cells) > 0) Cover(recipe);
    }
  }

  std::vector<Recipe> Cases() && {
    const Mode mode = gate_[0].mode;
    // Each size meets the usual batches, as far as that is cheap.
    for (const int batch : {1, 1, 2, 4, 3, 8}) {
      for (const int cells : kProductionCells) {
        const int most = !is_main_ ? 128 : IsRnn(mode) ? 384 : batch < 3 ? 256 : 128;
        const bool is_first = recipes_.size() < std::size(kProductionCells) && is_main_;
        if ((cells <= most && (is_main_ || batch < 3)) || is_first) AddBest(gate_, cells, batch);
      }
    }
    for (const int cells : {128, 0}) {
      for (const Recipe& start : gate_) {
        const int size = cells > 0 ? cells : random_.Pick({64, 64, 64, 80, 96});
        const Recipe sized = Sized(start, size, 0);
        const auto is_new = [&](const std::string& goal) {
          return (cells == 0 || (is_main_ && goal.starts_with("large"))) &&
                 !covered_.contains(goal);
        };
        const Names goals = GoalsOf(sized, is_main_);
        if (const auto goal = std::ranges::find_if(goals, is_new);
            IsUsable(sized) && goal != goals.end())
          AddBest({&sized, 1}, size, 0, *goal);
      }
    }
    return std::move(recipes_);
  }

 private:
  static bool IsUsable(const Recipe& recipe) {
    using enum ValuePattern;
    return RecipeProblem(recipe).empty() && recipe.layer.batch.size > 0 &&
           recipe.layer.steps.size > 0 && recipe.values != kMinus128 && recipe.values != kNonFinite;
  }

  // The other sizes stay in their classes, and become real ones too.
  Recipe Sized(Recipe recipe, int cells, int batch) {
    LayerWords& layer = recipe.layer;
    if (layer.outputs > 0)
      layer.outputs = layer.outputs == layer.cells ? cells : random_.Pick({16, 32, cells / 2});
    layer.cells = cells;
    const int widest = PartMode(recipe.mode) == recipe.mode ? 129 : 33;
    if (layer.inputs >= widest) {
      layer.inputs = widest > 33 ? random_.Pick({160, 192, 256, 257}) : random_.Pick({40, 64, 128});
    } else if (layer.inputs >= 8) {
      layer.inputs =
          widest > 33 ? random_.Pick({8, 16, 16, 24, 32, 32, 40, 48, 64, 80, std::min(cells, 128)})
                      : random_.Pick({8, 16, 32});
    }
    layer.aux_inputs = std::min(layer.aux_inputs, 16);
    layer.backward_cells = std::min(layer.backward_cells, 32);
    if (batch > 0) layer.batch.size = batch;
    if (layer.batch.size > 8) layer.batch.size = 8;
    if (layer.steps.size > 5) layer.steps.size = 5;
    if (recipe.calls.size() > 4) recipe.calls.resize(4);
    return WithoutMisfits(std::move(recipe));
  }

  void Cover(const Recipe& recipe) { covered_.merge(GoalsOf(recipe, is_main_)); }

  // Climbs to the case with the most that is new, for the least work.
  void AddBest(std::span<const Recipe> starts, int cells, int batch, const std::string& must = "") {
    Recipe best;
    double best_score = -1;
    const auto consider = [&](const Recipe& recipe) {
      const Names goals = GoalsOf(recipe, is_main_);
      if (!IsUsable(recipe) || (!must.empty() && !goals.contains(must))) return;
      const auto gain =
          std::ranges::count_if(goals, [&](auto& goal) { return !covered_.contains(goal); });
      const double score =
          (static_cast<double>(gain) + 1) / std::sqrt(static_cast<double>(Work(recipe) + 60'000));
      if (score > best_score) best = recipe, best_score = score;
    };
    while (best_score < 0) consider(Sized(random_.Pick(starts), cells, batch));
    for (int step = 0; step < 300; ++step) {
      const Recipe& other = random_.Pick(gate_);
      Recipe recipe = best;
      for (int changes = random_.Between(1, 3); changes > 0; --changes)
        random_.Pick(KindOf(recipe).words).copy(other, recipe);
      // A size that is drawn again and again would end as the cheapest.
      const int inputs = recipe.layer.inputs;
      recipe.layer.cells = cells;
      recipe = Sized(std::move(recipe), cells, batch);
      if (inputs == best.layer.inputs || batch > 0) recipe.layer.inputs = best.layer.inputs;
      consider(recipe);
    }
    Cover(recipes_.emplace_back(best));
  }

  std::span<const Recipe> gate_;
  Random random_;
  const bool is_main_;
  Names covered_;
  std::vector<Recipe> recipes_;
};

// Real widths with real counts of rows, and options from the gate.
std::vector<Recipe> RealSizedCases(std::span<const Recipe> gate, Random random) {
  const Mode mode = gate[0].mode;
  const int count = 34 * (IsDense(mode) ? 4 : IsQuantized(mode) && OpOf(mode) == Op::kAdd ? 2 : 1);
  Variation variation;
  std::vector<Recipe> recipes;
  for (int number = 0, tries = 0; number < count; ++tries) {
    Recipe recipe = variation.Of(random.Pick(gate), /*sizes_too=*/false, random).recipe;
    recipe.calls.resize(std::min<size_t>(recipe.calls.size(), 2));
    if (random.OneIn(2))
      recipe.values = ValuePattern::kUniform, recipe.scales = ScalePattern::kTypical;
    recipe = WithoutMisfits(WithRealSizes(std::move(recipe), number, random));
    if (!RecipeProblem(recipe).empty() || Work(recipe) > 150'000 + 10'000 * tries ||
        recipe.values == ValuePattern::kMinus128)
      continue;
    recipes.push_back(std::move(recipe));
    ++number, tries = 0;
  }
  return recipes;
}

}  // namespace

std::vector<Recipe> ProductionCases(std::span<const Recipe> gate, Random random) {
  if (IsUnary(gate[0].mode)) return {};
  return IsRecurrent(gate[0].mode) ? Producer(gate, random).Cases() : RealSizedCases(gate, random);
}

}  // namespace lockstep
