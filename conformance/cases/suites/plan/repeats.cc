#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

#include "conformance/cases/select/selection.h"
#include "conformance/cases/suites/factors.h"
#include "conformance/cases/suites/plan/plan.h"
#include "conformance/explore/pair_counts.h"
#include "conformance/explore/size_law.h"
#include "conformance/judge/judge.h"
#include "models/recipe/kind.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

// Dropping a smaller case would save little, and a microcontroller has only those.
constexpr int64_t kLeastWorkToDrop = 10'000;

// These find what they do by the chance of their values, of a long run or of an empty one, so each
// one counts.
bool IsWorthItsValues(const Recipe& r) {
  using enum ScalePattern;
  const bool by_chance = r.values == ValuePattern::kTies || r.values == ValuePattern::kSweep ||
                         r.scales == kDyadic || r.scales == kCoarse || r.scales == kMultiples;
  return (by_chance && (IsQuantized(r.mode) || IsElementwise(r.mode))) || r.layer.steps.size == 0 ||
         r.values == ValuePattern::kCount || r.values == ValuePattern::kRamp;
}

// Most libraries have no options, so a case with some cannot stand in for one without.
bool IsPlain(const Recipe& r) {
  static const Selection kPlain(
      "!cifg !peephole !projection !layer_norm !diagonal !half_diagonal !fed_weights !aux "
      "!broadcast");
  return kPlain.Matches(TraitsOf(RecipeCase(r))) && r.activation == Recipe(r.mode).activation;
}

// All that a case may be there for, as hashes.
std::vector<size_t> PurposesOf(const Recipe& r) {
  std::vector<size_t> all;
  bool also_as_plain = false;
  const auto add = [&](const auto&... parts) {
    const size_t hash = std::hash<std::string>()(fmt::format("{}", std::tie(parts...)));
    all.push_back(hash);
    if (also_as_plain) all.push_back(~hash);
  };
  std::vector<std::string> levels;
  for (const auto& [factor, level] : LevelsOf(r)) {
    // A multiple of every vector's width cannot stand in for a size with a tail.
    const bool has_no_tail = factor == "c" && r.layer.cells >= 64 && r.layer.cells % 8 == 0;
    levels.push_back(factor + ' ' + level + (has_no_tail ? ", no tail" : ""));
  }
  for (size_t a = 0; a < levels.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      for (size_t c = 0; c < b; ++c) add(levels[a], levels[b], levels[c]);
    }
  }
  also_as_plain = IsPlain(r);
  add("patterns", static_cast<int>(r.values), static_cast<int>(r.scales),
      static_cast<int>(r.zeros));
  add("calls", std::bit_width(r.calls.size()), static_cast<int>(r.values));
  std::vector<int> structure, broadcast = {static_cast<int>(r.binary.a.size())};
  const std::vector<int> choices = ChoicesOf(r);
  for (size_t a = 0; a < choices.size(); ++a) {
    for (size_t b = 0; b < a; ++b) add(choices[a], choices[b]);
  }
  for (const RecipeWord& word : KindOf(r).words) {
    if (word.kind == WordKind::kStructure || (IsElementwise(r.mode) && word.IsFlag()))
      structure.push_back(word.IsDefault(r) ? -1 : word.level(r) * IsElementwise(r.mode));
  }
  add(structure, IsLstm(r.mode) ? 0 : static_cast<int>(r.activation));
  for (const Dimensions* shape : {&r.binary.a, &r.binary.b}) {
    for (const Dimension& dimension : *shape) broadcast.push_back(std::min(dimension.size, 2));
  }
  add(broadcast);
  const auto sizes = SizeValuesOf(r);
  const auto order = [](int size) { return std::bit_width(static_cast<unsigned>(size)) / 2; };
  for (size_t a = 0; a < sizes.size(); ++a) {
    add("size", a, sizes[a]);
    add("values", a, order(sizes[a]), static_cast<int>(r.values));
    for (size_t b = 0; b < a; ++b) add("sizes", a, b, order(sizes[a]), order(sizes[b]));
  }
  // A kernel may be chosen by all its sizes at once, and then go wrong on an odd one.
  std::vector<int> classes;
  for (const int size : sizes)
    classes.push_back(size < 2   ? size
                      : size < 8 ? 2
                                 : 4 + 2 * (size >= 32) + 4 * (size >= 128) + size % 2);
  add("classes", classes, std::min<size_t>(r.calls.size(), 2));
  const int64_t rows = int64_t{r.layer.batch.size} * r.layer.steps.size;
  if (std::min<int64_t>({rows, r.layer.inputs, r.layer.cells}) >= 32)
    add("large product", r.layer.inputs % 2, r.values == ValuePattern::kUniform);
  return all;
}

}  // namespace

bool IsTelling(const Recipe& recipe) {
  const Profile profile = {.arithmetic = {.micro_lstm = recipe.layer.cell_exponent < -15}};
  const Case test = RecipeCase(recipe);
  const Expectation expected = Expect(test, profile.arithmetic);
  return Judge(test, expected, {.calls = expected.calls}, profile).status == Status::kPass;
}

std::vector<size_t> RepeatingCases(std::span<const Recipe> gate, std::span<const Recipe> added) {
  std::unordered_map<size_t, int> holders;
  std::vector<int> is_telling;
  for (const std::span<const Recipe> recipes : {gate, added}) {
    for (const Recipe& recipe : recipes) {
      is_telling.push_back(IsTelling(recipe));
      for (const size_t purpose : PurposesOf(recipe)) holders[purpose] += is_telling.back();
    }
  }
  std::vector<size_t> by_cost(gate.size()), repeating;
  std::iota(by_cost.begin(), by_cost.end(), 0);
  std::ranges::sort(by_cost, {},
                    [&](size_t index) { return std::pair(-Work(gate[index]), index); });
  // So that no more than 2 % are inconclusive.
  const size_t fewest = 50 * std::ranges::count(is_telling, 0);
  for (const size_t index : by_cost) {
    if (Work(gate[index]) < kLeastWorkToDrop || is_telling.size() - repeating.size() <= fewest)
      break;
    const std::vector<size_t> purposes = PurposesOf(gate[index]);
    const auto needs_it = [&](size_t purpose) { return holders[purpose] <= is_telling[index]; };
    if (IsWorthItsValues(gate[index]) || std::ranges::any_of(purposes, needs_it)) continue;
    for (const size_t purpose : purposes) holders[purpose] -= is_telling[index];
    repeating.push_back(index);
  }
  std::ranges::sort(repeating);
  return repeating;
}

}  // namespace lockstep
