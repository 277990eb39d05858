// How often two choices of a recipe have met, so that the next recipe can be one with new pairs.
#pragma once

#include <vector>

#include "models/recipe/word_table.h"

namespace lockstep {

inline constexpr int kChoices = 64 * kMaxWordLevel;  // room for that many words

// What the recipe has chosen, each as a number below kChoices that no other choice has.
std::vector<int> ChoicesOf(const Recipe& recipe);

class PairCounts {
 public:
  // It has 2^bits counters, which the pairs share by their hashes.
  explicit PairCounts(int bits) : bits_(bits), counts_(size_t{1} << bits) {}

  void Add(const Recipe& recipe);
  double Novelty(const Recipe& recipe) const;

 private:
  void ForEachPair(const Recipe& recipe, auto visit) const;

  int bits_;
  std::vector<uint8_t> counts_;
};

}  // namespace lockstep
