#include "conformance/cases/suites/covering_array.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <stdexcept>

namespace lockstep {
namespace {

// What a case costs before any arithmetic, in units of the smallest case's work.
constexpr int64_t kOverhead = 150;

// The levels of all factors are numbered in one sequence.
class LevelSet {
 public:
  static constexpr int kCapacity = 128;

  bool Has(int level) const { return words_[level / 64] >> level % 64 & 1; }
  void Add(int level) { words_[level / 64] |= uint64_t{1} << level % 64; }
  bool empty() const { return (words_[0] | words_[1]) == 0; }
  LevelSet operator&(const LevelSet& other) const {
    return {words_[0] & other.words_[0], words_[1] & other.words_[1]};
  }
  void Remove(const LevelSet& other) {
    words_[0] &= ~other.words_[0];
    words_[1] &= ~other.words_[1];
  }
  void ForEach(auto visit) const {
    for (int word = 0; word < 2; ++word) {
      for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1)
        visit(64 * word + std::countr_zero(bits));
    }
  }

  LevelSet() = default;

 private:
  LevelSet(uint64_t low, uint64_t high) : words_{low, high} {}

  uint64_t words_[2] = {};
};

// Greedy: a row starts from a triple that is still missing, and takes from each other factor the
// level that adds the most triples for the row's cost.
class Builder {
 public:
  Builder(const Recipe& base, const std::vector<Factor>& factors) : base_(base) {
    for (const Factor& factor : factors) AddFactor(factor);
    if (count() > LevelSet::kCapacity) throw std::logic_error("too many levels");
    partners_.resize(count());
    for (int second = 0; second < count(); ++second) {
      for (int first = 0; first < second; ++first) {
        if (factor_of_[first] == factor_of_[second] || !Suit({levels_[first], levels_[second]}))
          continue;
        partners_[first].Add(second);
        partners_[second].Add(first);
      }
    }
    missing_.resize(levels_.size() * levels_.size());
    for (int first = 0; first < count(); ++first) {
      partners_[first].ForEach([&](int second) {
        Missing(first, second) = partners_[first] & partners_[second];
        if (first < second) open_pairs_.emplace_back(first, second);
      });
    }
  }

  std::optional<Recipe> Next(Random& random) {
    const std::vector<int> triple = MissingTriple(random);
    if (triple.empty()) return std::nullopt;
    Row row = {.gains = std::vector<int>(count())};
    for (int level = 0; level < count(); ++level) row.allowed.Add(level);
    for (const int level : triple) Take(level, row);
    for (const int factor : FactorOrder(random)) {
      if (const int level = Best(factors_[factor], row, random); level >= 0) Take(level, row);
    }
    Recipe recipe = base_;
    row.taken.ForEach([&](int first) {
      levels_[first]->set(recipe, random);
      row.taken.ForEach([&](int second) { Missing(first, second).Remove(row.taken); });
    });
    return recipe;
  }

 private:
  struct Row {
    LevelSet taken, allowed;
    std::vector<int> gains;  // by level: the missing triples that it would complete
    int64_t gain = 0, cost = 1;
  };

  int count() const { return static_cast<int>(levels_.size()); }
  LevelSet& Missing(int first, int second) { return missing_[first * count() + second]; }

  bool Suit(std::initializer_list<const Level*> levels) const {
    Recipe recipe = base_;
    Random random(0);
    for (const Level* level : levels) level->set(recipe, random);
    return RecipeProblem(recipe).empty() &&
           (!IsBinary(recipe.mode) || Shows(recipe.values, recipe.scales));
  }

  void AddFactor(const Factor& factor) {
    std::vector<const Level*> suiting;
    for (const Level& level : factor) {
      if (Suit({&level})) suiting.push_back(&level);
    }
    if (suiting.size() < 2) return;
    factors_.emplace_back();
    for (const Level* level : suiting) {
      factors_.back().Add(count());
      factor_of_.push_back(static_cast<int>(factors_.size()) - 1);
      levels_.push_back(level);
    }
  }

  std::vector<int> MissingTriple(Random& random) {
    while (!open_pairs_.empty()) {
      auto& pair = open_pairs_[random.Between(0, static_cast<int>(open_pairs_.size()) - 1)];
      std::vector<int> thirds;
      Missing(pair.first, pair.second).ForEach([&](int level) { thirds.push_back(level); });
      if (!thirds.empty()) return {pair.first, pair.second, random.Pick(thirds)};
      pair = open_pairs_.back();
      open_pairs_.pop_back();
    }
    return {};
  }

  // The factors with most levels decide the number of rows, so they choose first. Those that cost
  // something come last, when the row's worth is known.
  std::vector<int> FactorOrder(Random& random) const {
    std::vector<std::tuple<bool, int, uint64_t, int>> keys;
    for (const LevelSet& factor : factors_) {
      int size = 0;
      bool costs = false;
      factor.ForEach([&](int level) { ++size, costs |= levels_[level]->cost > 1; });
      keys.emplace_back(costs, -size, random.Next(), keys.size());
    }
    std::ranges::sort(keys);
    std::vector<int> order;
    for (const auto& key : keys) order.push_back(std::get<3>(key));
    return order;
  }

  // -1 if the row has a level of the factor already.
  int Best(const LevelSet& factor, const Row& row, Random& random) const {
    int best = -1, ties = 0;
    int64_t best_gain = 0, best_cost = 1;
    (factor & row.allowed).ForEach([&](int level) {
      const int64_t gain = 1 + row.gain + row.gains[level];
      const int64_t cost = kOverhead + row.cost * levels_[level]->cost;
      const int64_t lead = gain * best_cost - best_gain * cost;
      ties = lead > 0 ? 1 : ties + (lead == 0);
      if (lead > 0 || (lead == 0 && random.OneIn(ties)))
        best = level, best_gain = gain, best_cost = cost;
    });
    return best;
  }

  void Take(int level, Row& row) {
    row.gain += row.gains[level];
    row.cost *= levels_[level]->cost;
    row.allowed = row.allowed & partners_[level];
    row.taken.ForEach([&](int other) {
      (Missing(level, other) & row.allowed).ForEach([&](int third) { ++row.gains[third]; });
    });
    row.taken.Add(level);
  }

  const Recipe& base_;
  std::vector<const Level*> levels_;
  std::vector<int> factor_of_;
  std::vector<LevelSet> factors_;
  std::vector<LevelSet> partners_;  // by level: those of other factors that go with it
  std::vector<LevelSet> missing_;   // by pair of levels: the thirds that no row has with them
  std::vector<std::pair<int, int>> open_pairs_;
};

}  // namespace

void AddCoveringArray(Section& section, const Recipe& base, const std::vector<Factor>& factors) {
  Builder builder(base, factors);
  while (const std::optional<Recipe> recipe = builder.Next(section.random)) section.Add(*recipe);
}

}  // namespace lockstep
