#include <algorithm>
#include <set>

#include "conformance/cases/suites/factors.h"
#include "conformance/cases/suites/plan/plan.h"
#include "conformance/explore/pair_counts.h"
#include "conformance/explore/size_law.h"
#include "models/recipe/recipe_sizes.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

class GapFiller {
 public:
  GapFiller(std::span<const Recipe> gate, Random random)
      : gate_(gate), random_(random), mode_(gate[0].mode), rounds_(IsSparedInGate(mode_) ? 1 : 3) {}

  std::vector<Recipe> Cases() && {
    if (IsBinary(mode_)) AddBroadcasts();
    if (!IsElementwise(mode_)) AddProducts();
    if (IsHybrid(mode_)) AddManyRows();
    if (Fits(ValuePattern::kMinus128, mode_)) AddMinus128();
    if (IsRecurrent(mode_)) AddEdges();
    if (IsLstm(mode_)) AddCellStates();
    if (mode_ == LOCKSTEP_LSTM_INT8 || mode_ == LOCKSTEP_LSTM_16X8) AddFineCells();
    if (IsUnary(mode_)) AddImages();
    if (!IsElementwise(mode_)) AddRoundSizes();
    if (IsDense(mode_)) AddLargeMatrices();
    return std::move(recipes_);
  }

 private:
  // The options and the host of some case, with plain values, few calls and small sizes.
  Recipe Plain() {
    Recipe recipe = random_.Pick(gate_);
    const Recipe usual(mode_);
    recipe.values = usual.values, recipe.scales = usual.scales, recipe.weights = usual.weights;
    recipe.calls.resize(1);
    if (random_.OneIn(2) || IsLstm(mode_)) recipe.activation = usual.activation;
    recipe.binary.skip_a = recipe.binary.skip_b = 0;
    if (IsElementwise(mode_)) return recipe;
    recipe.layer.aux_inputs = std::min(recipe.layer.aux_inputs, 3);
    recipe.layer.backward_cells = 0;
    recipe.layer.batch.unknown = recipe.layer.steps.unknown = false;
    for (const KernelSize& size : KernelSizesOf(mode_))
      size.set(recipe, size.is_width ? random_.Between(4, 7) : random_.Between(1, 2));
    return WithoutMisfits(recipe);
  }

  void Set(Recipe& recipe, size_t size, int value) const {
    KernelSizesOf(mode_)[size].set(recipe, value);
  }
  static constexpr size_t kCells = 0, kRows = 1, kInputs = 2, kSteps = 3;

  void Add(Recipe recipe) {
    recipe = WithoutMisfits(std::move(recipe));
    if (RecipeProblem(recipe).empty()) recipes_.push_back(std::move(recipe));
  }

  void AddBroadcasts() {
    const auto add = [&](Recipe recipe, const Shape& whole, const Shape& other, bool constant) {
      recipe.binary = {
          .a = Known(whole), .b = Known(other), .constant = constant ? Side::kB : Side{}};
      if (random_.OneIn(3)) {
        std::swap(recipe.binary.a, recipe.binary.b);
        if (constant) recipe.binary.constant = Side::kA;
      }
      Add(recipe);
    };
    // Several images, with an operand that is repeated along their height, their width or both.
    for (const int channels : {3, 16, 40}) {
      for (const int repeated : {1, 2, 3}) {
        const Shape whole = {random_.Between(2, 3), random_.Between(3, 7), random_.Between(4, 9),
                             channels};
        add(Plain(), whole,
            {whole[0], repeated & 1 ? 1 : whole[1], repeated & 2 ? 1 : whole[2], channels},
            random_.OneIn(3));
      }
    }
    for (const auto& [a, b] : {std::pair<Shape, Shape>{{2, 0}, {1, 0}},
                               {{3, 0}, {0}},
                               {{0, 3}, {0, 1}},
                               {{2, 0, 4}, {0, 1}}})
      add(Plain(), a, b, false);
    // One element, which still counts for the output's rank.
    for (const Activation activation : {LOCKSTEP_RELU, LOCKSTEP_RELU6, LOCKSTEP_RELU_N1_TO_1}) {
      for (const Shape& whole : {Shape{19}, Shape{3, 7}}) {
        Recipe recipe = Plain();
        recipe.activation = activation;
        add(recipe, whole, Shape(whole.size() + random_.Between(1, 2), 1), true);
      }
    }
  }

  // An index or a buffer's size is such a product, and may be held in 16 bits, or in bytes.
  void AddProducts() {
    const size_t count = KernelSizesOf(mode_).size();
    for (const int limit : {1 << 14, 1 << 16}) {
      for (size_t one = 0; one < count; ++one) {
        for (size_t other = 0; other < one; ++other) {
          const auto is_past = [&](const Recipe& recipe) {
            const auto sizes = SizeValuesOf(recipe);
            return sizes[one] > 1 && sizes[other] > 1 && int64_t{sizes[one]} * sizes[other] > limit;
          };
          if (std::ranges::any_of(gate_, is_past) || std::ranges::any_of(recipes_, is_past))
            continue;
          if (IsSparedInGate(mode_) && (limit > 1 << 14 || one > kInputs)) continue;
          AddCheapest(one, other, limit, is_past);
        }
      }
    }
  }

  void AddCheapest(size_t one, size_t other, int limit, auto is_past) {
    std::vector<Recipe> found;
    for (int tries = 0; tries < 200; ++tries) {
      Recipe recipe = Plain();
      for (const KernelSize& size : KernelSizesOf(mode_)) size.set(recipe, size.is_width ? 2 : 1);
      const int size = random_.Between(16, limit / 16);
      Set(recipe, one, size), Set(recipe, other, limit / size + 2);
      recipe = WithoutMisfits(recipe);
      if (RecipeProblem(recipe).empty() && is_past(recipe)) found.push_back(recipe);
    }
    if (!found.empty()) Add(std::ranges::min(found, {}, [](const Recipe& r) { return Work(r); }));
  }

  // Each row has a scale, and buffers for those come in blocks.
  void AddManyRows() {
    for (int draw = 0; draw < 3 * rounds_; ++draw) {
      Recipe recipe = Plain();
      Set(recipe, kRows, random_.Pick({33, 35, 40, 48, 65}));
      Set(recipe, kInputs, random_.Pick({5, 16, 19}));
      recipe.values =
          random_.Pick({ValuePattern::kSpread, ValuePattern::kSpread, ValuePattern::kRows});
      Add(recipe);
    }
  }

  void AddMinus128() {
    for (int round = 0; round < rounds_; ++round) {
      for (const int width : {16, 32, 64}) {
        Recipe recipe = Plain();
        Set(recipe, kInputs, width * (round + 1)), Set(recipe, kCells, random_.Pick({16, 32}));
        Set(recipe, kRows, random_.Pick({1, 2, 4}));
        if (recipe.layer.outputs > 0) recipe.layer.outputs = recipe.layer.cells;
        recipe.values = ValuePattern::kMinus128;
        Add(recipe);
      }
    }
  }

  void AddEdges() {
    for (int draw = 0; draw < 2 * rounds_; ++draw) {
      Recipe recipe = Plain();
      recipe.values = ValuePattern::kEdges, recipe.activation = LOCKSTEP_TANH;
      recipe.layer.outputs = 0;
      Set(recipe, kCells, IsLstm(mode_) ? 56 + draw : 40 + draw);
      recipe.calls = {CallKind::kWarm};
      Add(recipe);
    }
  }

  void AddCellStates() {
    for (int draw = 0; draw < 4 * rounds_; ++draw) {
      Recipe recipe = Plain();
      if (draw % 2 == 1) Set(recipe, kCells, random_.Pick({8, 16, 19}));
      recipe.calls = {random_.Pick({CallKind::kRun, CallKind::kCell}), CallKind::kCell};
      Add(recipe);
    }
    for (int draw = 0; draw < rounds_; ++draw) {
      Recipe recipe = Plain();
      recipe.values = ValuePattern::kShut, recipe.layer.outputs = 0, recipe.layer.cell_clip = 0;
      recipe.layer.cifg = draw == 1;
      Set(recipe, kRows, 1), Set(recipe, kCells, draw == 2 ? 17 : 5);
      const bool has_steps = !OperatorOf(mode_).single_step;
      if (has_steps) Set(recipe, kSteps, draw == 0 ? 600 : 300);
      recipe.calls.assign(has_steps ? 1 : 300, CallKind::kRun);
      if (draw == 1) recipe.calls[0] = CallKind::kWarm;
      Add(recipe);
    }
  }

  // A vector kernel may ask that all sizes are whole tiles at once. Each choice gets such a case.
  void AddRoundSizes() {
    for (int round = 0; round < rounds_; ++round) {
      std::set<int> chosen;
      for (Recipe recipe : gate_) {
        recipe.layer.aux_inputs = std::min(recipe.layer.aux_inputs, 16);
        recipe.layer.backward_cells = 0;
        if (recipe.layer.outputs > 0) recipe.layer.outputs = 16;
        Set(recipe, kCells, round == 2 ? 32 : 16), Set(recipe, kInputs, 16 << round);
        Set(recipe, kRows, round == 1 ? 2 : 4);
        if (IsRecurrent(mode_)) Set(recipe, kSteps, 2);
        recipe.calls.resize(std::min<size_t>(recipe.calls.size(), 2));
        recipe = WithoutMisfits(recipe);
        const std::vector<int> choices = ChoicesOf(recipe);
        const size_t known = chosen.size();
        chosen.insert(choices.begin(), choices.end());
        if (chosen.size() > known && recipe.values != ValuePattern::kNonFinite) Add(recipe);
      }
    }
  }

  // Past the size of a second-level cache, where a sum is made in parts.
  void AddLargeMatrices() {
    for (const Activation activation : {LOCKSTEP_RELU, LOCKSTEP_RELU6}) {
      Recipe recipe = Plain();
      recipe.activation = activation;
      Set(recipe, kInputs, activation == LOCKSTEP_RELU ? 1024 : 640), Set(recipe, kCells, 272);
      Add(recipe);
    }
  }

  void AddImages() {
    for (const int channels : {1, 3, 4, 8, 16, 32}) {
      for (const ZeroPattern zeros : {ZeroPattern::kTypical, ZeroPattern::kLow}) {
        Recipe recipe(mode_);
        recipe.binary.a = Known({1, random_.Between(4, 8), 8, channels});
        recipe.zeros = zeros, recipe.host = Plain().host;
        Add(recipe);
      }
    }
  }

  // Only tflite-micro's LSTM has these, and so none of the options that it lacks.
  void AddFineCells() {
    for (int exponent = -20; exponent < -15; ++exponent) {
      for (const ValuePattern values :
           {ValuePattern::kUniform, ValuePattern::kTiny, ValuePattern::kTies}) {
        Recipe recipe(mode_);
        recipe.layer = {.batch = {2},
                        .steps = {3},
                        .inputs = 5,
                        .cells = random_.Between(8, 20),
                        .time_major = random_.OneIn(2),
                        .cell_exponent = exponent};
        recipe.values = values, recipe.host = Plain().host;
        recipe.calls = {random_.Pick({CallKind::kRun, CallKind::kWarm})};
        Add(recipe);
      }
    }
  }

  std::span<const Recipe> gate_;
  Random random_;
  const Mode mode_;
  const int rounds_;
  std::vector<Recipe> recipes_;
};

}  // namespace

std::vector<Recipe> GapCases(std::span<const Recipe> gate, Random random) {
  return GapFiller(gate, random).Cases();
}

}  // namespace lockstep
