#include "conformance/cases/suites/order.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <unordered_map>

#include "base/random.h"
#include "base/words.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

// Sizes are alike if they lie between the same powers of four.
int SizeClass(int64_t size) {
  return size < 2 ? static_cast<int>(size) - 2 : (std::bit_width<uint64_t>(size - 1) + 1) / 2;
}

// The recipe with only what makes it a kind of its own.
Recipe Coarsened(Recipe recipe) {
  for (Dimensions* shape : {&recipe.binary.a, &recipe.binary.b}) {
    *shape = {{std::min<int32_t>(static_cast<int32_t>(shape->size()) / 4 * 4, 8)},
              {SizeClass(ElementCount(SizesOf(*shape)))}};
  }
  for (int* size : {&recipe.layer.batch.size, &recipe.layer.steps.size, &recipe.layer.inputs,
                    &recipe.layer.cells}) {
    *size = SizeClass(*size);
  }
  for (int* size :
       {&recipe.layer.outputs, &recipe.layer.aux_inputs, &recipe.layer.backward_cells}) {
    if (*size > 0) *size = 3 + SizeClass(*size);
  }
  for (float* clip : {&recipe.layer.cell_clip, &recipe.layer.proj_clip}) {
    if (*clip > 0.1f && *clip < 100) *clip = 1;
  }
  recipe.seed = 0;
  return recipe;
}

// A bit for each size of a sequence that fills a tile. They matter together, not only each alone.
int LargeSizes(const Recipe& recipe) {
  return (recipe.layer.batch.size > 4) |
         (recipe.layer.batch.size * recipe.layer.steps.size > 32) << 1 |
         (recipe.layer.inputs > 32) << 2 | (recipe.layer.cells > 32) << 3;
}

class Novelty {
 public:
  // Lower is more novel. Counts the recipe as seen.
  int Rank(const Recipe& recipe) {
    // An invalid model can show only a crash.
    if (!recipe.invalid.empty()) return kInvalidRank;
    const ModeInfo& info = Info(recipe.mode);
    const Random family = Random(static_cast<int>(info.op)).Fork(static_cast<int>(info.numerics));
    const Random mode = family.Fork(info.name);
    const Random patterns =
        family.Fork(static_cast<int>(recipe.values)).Fork(static_cast<int>(recipe.scales));
    const Random large = mode.Fork(LargeSizes(recipe));
    int rank = std::min(kPatternsWeight * Count(patterns), kModeWeight * Count(large));
    const std::string text = RecipeText(Coarsened(recipe));
    for (const std::string_view word : Split(text, " ")) {
      const uint64_t key = Random(0).Fork(word).Next();
      rank = std::min({rank, Count(family.Fork(key)), kModeWeight * Count(mode.Fork(key))});
    }
    return rank;
  }

 private:
  // Modes with like arithmetic share most code, so a word new to them all counts for more.
  static constexpr int kModeWeight = 2, kPatternsWeight = 2, kInvalidRank = 16;

  int Count(Random key) { return ++counts_[key.Next()]; }

  std::unordered_map<uint64_t, int> counts_;
};

int64_t Cost(const Recipe& recipe) {
  if (IsBinary(recipe.mode)) {
    return 8 *
           std::max(ElementCount(SizesOf(recipe.binary.a)), ElementCount(SizesOf(recipe.binary.b)));
  }
  const int64_t width =
      recipe.layer.inputs + (recipe.layer.outputs > 0 ? recipe.layer.outputs : recipe.layer.cells);
  return (int64_t{recipe.layer.batch.size} * recipe.layer.steps.size + 4) * recipe.layer.cells *
         (width + 16);
}

}  // namespace

bool IsCostly(const Recipe& recipe) { return Cost(recipe) > 100'000; }
bool IsHuge(const Recipe& recipe) { return Cost(recipe) > 4'000'000; }

void PutNoveltyFirst(std::vector<Recipe>& recipes) {
  // Shuffled, so that every shard holds every mode, and a word goes to a cheap case if one has it.
  std::vector<std::tuple<int, bool, uint64_t, size_t>> keys;
  Random random(0);
  for (const Recipe& recipe : recipes) {
    keys.emplace_back(0, IsCostly(recipe), random.Next(), keys.size());
  }
  std::ranges::sort(keys);
  Novelty novelty;
  for (auto& [rank, costly, chance, index] : keys) rank = novelty.Rank(recipes[index]);
  std::ranges::sort(keys);
  std::vector<Recipe> ordered;
  for (const auto& [rank, costly, chance, index] : keys)
    ordered.push_back(std::move(recipes[index]));
  recipes = std::move(ordered);
}

}  // namespace lockstep
