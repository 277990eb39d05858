#include "conformance/explore/variation.h"

#include <algorithm>

#include "conformance/explore/kernel_sizes.h"
#include "models/recipe/kind.h"

namespace lockstep {
namespace {

// A dispatcher seldom looks at values, often at options, and nearly always at sizes.
double ChanceOf(WordKind kind) {
  if (kind == WordKind::kValues || kind == WordKind::kSetting) return 0.7;
  return kind == WordKind::kSize ? 0.1 : 0.4;
}
constexpr double kChanceOfSize = 0.3;

// Most of these keep a multiple a multiple, or else give it a tail.
int Nudged(const KernelSize& size, int value, Random& random) {
  const int step = random.Pick({1, 1, 2, 4, 8, 16, 32}), real = RealSize(size, random);
  const int small = random.Between(1, 9);
  return std::max(
      1, random.Pick({2 * value, 3 * value, value / 2, value + step, value - step, real, small}));
}

}  // namespace

Varied Variation::Try(const Recipe& parent, bool sizes_too, Random& random) const {
  const auto turns = [&](size_t knob, double chance) {
    const double safety = std::min(by_knob_[knob].rate() / all_.rate(), 1.0);
    return random.Uniform(0, 1) < chance * safety * safety;
  };
  const std::span<const RecipeWord> words = KindOf(parent).words;
  const std::span<const KernelSize> sizes = KernelSizesOf(parent.mode);
  Recipe recipe = parent;
  if (recipe.binary.same) recipe.binary.b = recipe.binary.a;
  for (size_t knob = 0; knob < words.size(); ++knob) {
    const RecipeWord& word = words[knob];
    if (word.draw && word.IsOf(OpOf(recipe.mode)) && (sizes_too || word.kind != WordKind::kSize) &&
        turns(knob, ChanceOf(word.kind)))
      word.draw(recipe, Chooser::From(random));
  }
  Knobs turned;
  for (size_t index = 0; index < sizes.size() && sizes_too; ++index) {
    if (!turns(words.size() + index, kChanceOfSize)) continue;
    sizes[index].set(recipe, Nudged(sizes[index], sizes[index].get(recipe), random));
    turned.set(words.size() + index);
  }
  recipe.seed = random.Between(0, 999'999'999);
  recipe = WithoutMisfits(std::move(recipe));
  for (size_t knob = 0; knob < words.size(); ++knob)
    turned[knob] = !words[knob].equal(recipe, parent);
  return {std::move(recipe), turned};
}

Varied Variation::Of(const Recipe& parent, bool sizes_too, Random& random) {
  Varied best = Try(parent, sizes_too, random);
  for (int more = 2; more > 0; --more) {
    Varied other = Try(parent, sizes_too, random);
    if (pairs_.Novelty(other.recipe) > pairs_.Novelty(best.recipe)) best = std::move(other);
  }
  pairs_.Add(best.recipe);
  return best;
}

void Variation::Note(const Knobs& turned, bool stayed) {
  ++all_.tried, all_.stayed += stayed;
  for (size_t knob = 0; knob < kKnobs; ++knob) {
    if (turned[knob]) ++by_knob_[knob].tried, by_knob_[knob].stayed += stayed;
  }
}

}  // namespace lockstep
