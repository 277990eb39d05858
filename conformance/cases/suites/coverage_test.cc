// Measures which three-way combinations a suite holds. It looks only at the finished recipes.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <set>

#include "conformance/cases/suites/suite.h"
#include "conformance/cases/suites/testing.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

// A level for each factor that the recipe has one of.
using Levels = std::map<std::string, std::string>;

std::string SizeClass(int64_t size, std::initializer_list<int> starts) {
  int start = 0;
  for (const int candidate : starts) start = size >= candidate ? candidate : start;
  return start == 0 ? "" : fmt::format("from {}", start);
}

std::string Flag(bool on) { return on ? "on" : "off"; }

Levels AddLevels(const Recipe& r) {
  const Shape a = SizesOf(r.binary.a), b = r.binary.same ? a : SizesOf(r.binary.b);
  const bool a_is_whole =
      std::pair(ElementCount(a), a.size()) >= std::pair(ElementCount(b), b.size());
  const Shape &whole = a_is_whole ? a : b, &other = a_is_whole ? b : a;
  if (whole.size() < 2 || ElementCount(other) == 0) return {};
  std::string form = ElementCount(other) == 1 ? "scalar" : other.back() == 1 ? "column" : "row";
  form = ElementCount(a) == ElementCount(b) ? (r.binary.same ? "same" : "equal")
                                            : form + (a_is_whole ? " b" : " a");
  return {{"length", SizeClass(whole.back(), {2, 8, 65, 1025})},
          {"rows", SizeClass(whole[whole.size() - 2], {2, 9})},
          {"rank", SizeClass(std::ssize(whole), {2, 3, 5})},
          {"form", form},
          {"const", std::to_string(static_cast<int>(r.binary.constant))},
          {"in_place", std::to_string(static_cast<int>(r.binary.in_place))}};
}

Levels SequenceLevels(const Recipe& r) {
  using enum WeightPattern;
  const bool is_main = !IsSparedInGate(r.mode);
  const bool is_composed = PartMode(r.mode) != r.mode;
  const bool counts = r.weights != kFloat16 && (is_main || r.weights != kInitial);
  return {
      {"b", SizeClass(r.layer.batch.size, {1, 2, 5})},
      {"t", SizeClass(r.layer.steps.size, {1, 2, 5})},
      {"i", SizeClass(r.layer.inputs, {1, 8, is_composed ? 33 : 129})},
      {"c", SizeClass(r.layer.cells, {1, 8, is_composed ? 17 : 65})},
      {"time_major", Flag(r.layer.time_major)},
      {"fed_weights", Flag(r.layer.fed_weights)},
      {"cifg", Flag(r.layer.cifg)},
      {"peephole", Flag(r.layer.peephole)},
      {"projection", Flag(r.layer.outputs > 0)},
      {"proj_bias", Flag(r.layer.proj_bias)},
      {"layer_norm", Flag(r.layer.layer_norm)},
      {"diagonal", Flag(r.layer.diagonal)},
      {"inputs20", Flag(r.layer.inputs20)},
      {"cell_clip", Flag(r.layer.cell_clip > 0)},
      {"proj_clip", Flag(r.layer.proj_clip > 0)},
      {"merge_outputs", Flag(r.layer.merge_outputs)},
      {"aux", Flag(r.layer.aux)},
      {"weights", !counts ? "" : std::string(kWeightPatternNames[static_cast<int>(r.weights)])}};
}

Levels DenseLevels(const Recipe& r) {
  return {{"b", SizeClass(ElementCount(SizesOf(r.dense.rows)), {1, 2, 5})},
          {"i", SizeClass(r.layer.inputs, {2, 8, 33})},
          {"c", SizeClass(r.layer.cells, {2, 8, 33})},
          {"fed_weights", Flag(r.layer.fed_weights)},
          {"keep_num_dims", Flag(r.dense.keep_num_dims)},
          {"per_channel", Flag(r.dense.per_channel)},
          {"no_bias", Flag(r.dense.no_bias)},
          {"sum32", Flag(r.dense.sum32)},
          {"untyped", Flag(r.dense.untyped)},
          {"act", std::to_string(r.activation)}};
}

Levels LevelsOf(const Recipe& r) {
  using enum ValuePattern;
  const bool add = IsBinary(r.mode);
  Levels levels = add ? AddLevels(r) : IsDense(r.mode) ? DenseLevels(r) : SequenceLevels(r);
  if (levels.empty() || !r.invalid.empty() || IsUnary(r.mode)) return {};
  if (IsLowered(r.mode)) {
    std::erase_if(levels, [](const auto& level) { return level.second.empty(); });
    return levels;
  }
  if (r.activation != LOCKSTEP_SIGN_BIT || !IsLstm(r.mode))
    levels["act"] = std::to_string(r.activation);
  if (add) levels["calls"] = Flag(r.calls.size() > 1);
  for (const CallKind call :
       {CallKind::kResize, CallKind::kWeights, CallKind::kWarm, CallKind::kReset}) {
    if (std::ranges::count(r.calls, call) > 0)
      levels[fmt::format("calls={}", kCallKindNames[static_cast<int>(call)])] = "on";
  }
  // These need their own shapes, are not judged, or are only for some profiles.
  if (r.values != kSweep && r.values != kCount && r.values != kRamp &&
      (add || r.values != kNonFinite) && r.values != kMinus128)
    levels["values"] = kValuePatternNames[static_cast<int>(r.values)];
  std::erase_if(levels, [](const auto& level) { return level.second.empty(); });
  return levels;
}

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
