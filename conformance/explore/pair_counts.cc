#include "conformance/explore/pair_counts.h"

#include "models/recipe/graph_modes.h"
#include "models/recipe/kind.h"

namespace lockstep {

std::vector<int> ChoicesOf(const Recipe& r) {
  std::vector<int> choices;
  choices.reserve(kChoices / kMaxWordLevel);
  choices.push_back(r.binary.a != r.binary.b || r.layer.outputs > r.layer.cells);
  for (const RecipeWord& word : KindOf(r).words) {
    const bool counts =
        word.spelled && word.kind != WordKind::kOddity && word.kind != WordKind::kOther;
    if (counts && word.IsOf(OpOf(r.mode)))
      choices.push_back(static_cast<int>(choices.size()) * kMaxWordLevel + word.level(r));
  }
  return choices;
}

void PairCounts::ForEachPair(const Recipe& recipe, auto visit) const {
  const std::vector<int> choices = ChoicesOf(recipe);
  const int mode = ModeNumber(recipe);
  for (size_t i = 0; i < choices.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const uint64_t pair = (uint64_t{kChoices} * mode + choices[i]) * kChoices + choices[j];
      visit(pair * 0x9e3779b97f4a7c15 >> (64 - bits_));
    }
  }
}

void PairCounts::Add(const Recipe& recipe) {
  ForEachPair(recipe, [&](size_t pair) { counts_[pair] += counts_[pair] < UINT8_MAX; });
}

double PairCounts::Novelty(const Recipe& recipe) const {
  double novelty = 0;
  ForEachPair(recipe, [&](size_t pair) { novelty += 1.0 / (1 + counts_[pair]); });
  return novelty;
}

}  // namespace lockstep
