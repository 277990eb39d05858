// Where a random recipe gets its choices: from a seed, from RapidCheck, which shrinks them, or from
// the bytes that libFuzzer mutates. The lowest answers should give the simplest recipe.
#pragma once

#include <functional>
#include <vector>

#include "base/random.h"

namespace lockstep {

struct Chooser {
  static Chooser From(Random& random) { return {std::bind_front(&Random::Between, &random)}; }

  bool OneIn(int count) const { return Between(1, count) == count; }

  template <typename T>
  T Pick(const std::vector<T>& items) const {
    return items[Between(0, static_cast<int>(items.size()) - 1)];
  }
  template <typename T>
  T Pick(std::initializer_list<T> items) const {
    return Pick(std::vector<T>(items));
  }

  std::function<int(int low, int high)> Between;  // both included
};

}  // namespace lockstep
