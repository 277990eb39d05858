// Measures which three-way combinations a suite holds. It looks only at the finished recipes.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <set>

#include "conformance/cases/suites/factors.h"
#include "conformance/cases/suites/suite.h"

namespace lockstep {
namespace {

class Coverage {
 public:
  void Add(const Recipe& recipe) {
    Set row;
    std::vector<size_t> numbers;
    for (const auto& level : LevelsOf(recipe)) {
      const size_t number = std::ranges::find(levels_, Level(level)) - levels_.begin();
      if (number == levels_.size()) levels_.emplace_back(level);
      row.set(numbers.emplace_back(number));
    }
    for (const size_t first : numbers) {
      for (const size_t second : numbers) thirds_[first][second] |= row;
    }
  }

  // Only those whose pairs all occur. Counts the others in `wanted` too.
  std::vector<std::string> MissingTriples(int64_t& wanted) const {
    std::vector<std::string> missing;
    ForEachPair([&](size_t a, size_t b) {
      for (size_t c = 0; c < a; ++c) {
        if (!Meet(a, b) || !Meet(a, c) || !Meet(b, c)) continue;
        ++wanted;
        if (!thirds_[a][b][c]) missing.push_back(Name(a) + ", " + Name(b) + ", " + Name(c));
      }
    });
    return missing;
  }

  // The factors of two levels that never meet.
  void AddMissingPairs(std::set<std::string>& factors) const {
    ForEachPair([&](size_t a, size_t b) {
      const auto [first, second] = std::minmax({FactorOf(a), FactorOf(b)});
      if (first != second && !Meet(a, b)) factors.insert(fmt::format("{} {}", first, second));
    });
  }

 private:
  static constexpr size_t kMaxLevels = 128;
  using Set = std::bitset<kMaxLevels>;
  using Level = std::pair<std::string, std::string>;

  // A case can have several kinds of call, but they count as one factor.
  std::string_view FactorOf(size_t level) const {
    return std::string_view(levels_[level].first).substr(0, levels_[level].first.find('='));
  }
  bool Meet(size_t a, size_t b) const { return FactorOf(a) != FactorOf(b) && thirds_[a][b].any(); }
  std::string Name(size_t level) const {
    return levels_[level].first + " " + levels_[level].second;
  }
  void ForEachPair(auto visit) const {
    for (size_t b = 0; b < levels_.size(); ++b) {
      for (size_t a = 0; a < b; ++a) visit(a, b);
    }
  }

  std::vector<Level> levels_;
  Set thirds_[kMaxLevels][kMaxLevels];
};

std::map<Mode, Coverage> CoverageOf(SuiteId suite) {
  std::map<Mode, Coverage> by_mode;
  for (const Recipe& recipe : SuiteRecipes(suite)) by_mode[recipe.mode].Add(recipe);
  return by_mode;
}

TEST(Coverage, GateHoldsEveryPairOfShapesAndOptionsInSubMulAndFullyConnected) {
  std::set<std::string> conflicts;
  for (const auto& [mode, coverage] : CoverageOf({})) {
    if (IsLowered(mode)) coverage.AddMissingPairs(conflicts);
  }
  EXPECT_EQ(conflicts, (std::set<std::string>{"const form", "const in_place", "form in_place"}));
}

TEST(Coverage, GateHoldsEveryThreeWayCombinationInAddAndTheRecurrentModes) {
  const std::map<Mode, Coverage> by_mode = CoverageOf({});
  ASSERT_EQ(by_mode.size(), kModeCount);
  std::set<std::string> conflicts;
  int64_t wanted = 0;
  for (const auto& [mode, coverage] : by_mode) {
    if (IsLowered(mode)) continue;
    const std::vector<std::string> missing = coverage.MissingTriples(wanted);
    EXPECT_EQ(missing.size(), 0) << ModeName(mode) << ": " << testing::PrintToString(missing);
    coverage.AddMissingPairs(conflicts);
  }
  EXPECT_GT(wanted, 800'000);
  // No valid case has these: a projection's bias without a projection, a constant in place, and so
  // on.
  EXPECT_EQ(conflicts, (std::set<std::string>{"calls const", "calls fed_weights", "calls in_place",
                                              "const form", "const in_place", "form in_place",
                                              "inputs20 layer_norm", "proj_bias projection"}));
}

TEST(Coverage, TheMeasureFindsTheGapsOfVersion1) {
  int64_t wanted = 0, missing = 0;
  for (const auto& [mode, coverage] : CoverageOf({.version = 1}))
    missing += std::ssize(coverage.MissingTriples(wanted));
  EXPECT_GT(20 * missing, wanted);
}

}  // namespace
}  // namespace lockstep
