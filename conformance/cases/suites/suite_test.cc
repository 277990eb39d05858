#include "conformance/cases/suites/suite.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/error.h"
#include "conformance/cases/select/selection.h"
#include "conformance/cases/suites/factors.h"
#include "conformance/cases/suites/suite_digest.h"
#include "conformance/judge/judge.h"
#include "models/lowered/lowered.h"
#include "models/recipe/kind.h"

namespace lockstep {
namespace {

struct Surveyed {
  Recipe recipe;
  Traits traits;
  Situations situations;
  Status status;  // of the reference's own outputs
};

const std::vector<Surveyed>& Gate() {
  static const auto surveyed = [] {
    std::vector<Surveyed> cases;
    for (const Recipe& recipe : SuiteRecipes({})) {
      const Case test = RecipeCase(recipe);
      const Expectation expected = Expect(test, {});
      const Verdict verdict = Judge(test, expected, {.calls = expected.calls}, {});
      cases.push_back({recipe, TraitsOf(test), expected.situations, verdict.status});
    }
    return cases;
  }();
  return surveyed;
}

// Expanding all of the full suite is slow, and it uses the same expansion as the gate.
std::string DigestOfSample(int version, size_t full_size) {
  std::vector<Recipe> full = SuiteRecipes({.full = true, .version = version});
  EXPECT_EQ(full.size(), full_size);
  std::erase_if(full, [position = 0](const Recipe&) mutable { return position++ % 41 != 0; });
  return SuiteDigest(full);
}

// A released version never changes. To change a suite, add a version.
TEST(Suite, Version1IsFrozen) {
  EXPECT_EQ(SuiteDigest(SuiteRecipes({.version = 1})),
            "029ee14792644f5989ca280d1e54ea2b32ae7b700decd763929cce7ec2477644");
  EXPECT_EQ(DigestOfSample(1, 175656),
            "cf8b77a8a2047885456610bbb8d1065f17c49732c72b49676a5c8b49625a0f23");
}

TEST(Suite, Version2IsFrozen) {
  EXPECT_EQ(SuiteDigest(SuiteRecipes({.version = 2})),
            "fbbfa7bd0cb0edb4a9ed7b60d14515aeccc5ffc62065ce74f9c82df20e659fa7");
  EXPECT_EQ(DigestOfSample(2, 431366),
            "400a0a447ce255f1be513fb848df6abf79d97f366268979cf9062feea423eb8b");
}

std::string DigestOfNames(SuiteId suite) {
  std::string names;
  for (const CaseSource& source : SuiteCases(suite)) names += source.name + '\n';
  return Sha256(names);
}

// Its graphs and styles of files, which come last.
std::vector<Recipe> GraphSuite(bool full) {
  std::vector<Recipe> all = SuiteRecipes({.full = full, .with_graphs = true});
  all.erase(all.begin(), all.begin() + std::ssize(SuiteCases({.full = full})));
  return all;
}

TEST(Suite, Version2WithWeightsOfMinus128IsFrozen) {
  EXPECT_EQ(DigestOfNames({false, 2, true}),
            "74d83ccc9662bde28fff7396d5dca59a8f452a10a44a6427b8c6ae2b1e8447dd");
  EXPECT_EQ(DigestOfNames({true, 2, true}),
            "e4736d1dc9d53445a5d0d0a572dbe4a8c1da98c1093f4937b4f1ff7895386aef");
}

TEST(Suite, Version3IsFrozen) {
  EXPECT_EQ(SuiteDigest(SuiteRecipes({.version = 3})),
            "44831d08a68f1c9ed7861d5478b31fc69dd38a11b26c895c34fc91af82c1f165");
  EXPECT_EQ(DigestOfSample(3, 524757),
            "72722f2336443822015fcc94cab2343426e7463d9aaa5305471f48b17b0f9273");
  EXPECT_EQ(DigestOfNames({false, 3, true, true, true}),
            "5fda66bdea7cb1d84cd35cd8a01ef6713096270a165407c556afbb5b76711cef");
  EXPECT_EQ(DigestOfNames({true, 3, true, true, true}),
            "6eb50b4d34b0b5d073d19fc7eae37f03a158f308d59df33130563def9e14a26b");
  std::string lines;
  for (const Recipe& recipe : GraphSuite(/*full=*/false))
    lines += IsGraph(recipe) ? DigestLine(GraphCaseOf(recipe)) : DigestLine(RecipeCase(recipe));
  EXPECT_EQ(Sha256(lines), "823c2be4dfbf4651b3e3e43dcb1633650b44581262410713ea43fbb8a75c80de");
}

// Or else a filter would drop cases that it selects.
TEST(Suite, WhatARecipeTellsOfItsTraitsIsTrue) {
  for (const Surveyed& entry : Gate()) {
    const Traits told = TraitsOf(entry.recipe);
    const auto known = [&](const Traits& traits) {
      std::set<std::string_view> words;
      for (const std::string_view word : traits.Words()) {
        if (told.Knows(word.substr(0, word.find('=')))) words.insert(word);
      }
      return words;
    };
    ASSERT_EQ(known(told), known(entry.traits)) << RecipeText(entry.recipe);
  }
  EXPECT_FALSE(Selection("rnn float c=5").Matches(TraitsOf(ParseRecipe("rnn float c=6"))));
  EXPECT_TRUE(Selection("bytes>9 !empty").Matches(TraitsOf(ParseRecipe("rnn float c=6"))));
}

TEST(Suite, ANanThatSpreadsToEveryRowFailsInEachFloatAndHybridMode) {
  std::set<Mode> caught;
  for (const Recipe& recipe : SuiteRecipes({})) {
    if (recipe.values != ValuePattern::kNonFinite || !HasState(OpOf(recipe.mode))) continue;
    const Case test = RecipeCase(recipe);
    const Expectation expected = Expect(test, {});
    const auto is_nan = [](float x) { return std::isnan(x); };
    const Write& x = *std::ranges::find(test.calls[0].writes, test.model.inputs[0], &Write::tensor);
    if (std::ranges::none_of(x.value.As<float>(), is_nan)) continue;
    Outcome leaked = {.calls = expected.calls};
    std::ranges::fill(leaked.calls[0].outputs[0].As<float>(), NAN);
    if (Judge(test, expected, leaked, {}).failure) caught.insert(recipe.mode);
  }
  for (const ModeInfo& info : kModes)
    EXPECT_EQ(caught.contains(info.mode), IsRecurrent(info.mode) && !IsQuantized(info.mode))
        << ModeName(info.mode);
}

TEST(Suite, GateHasCasesForEveryFlag) {
  std::set<std::string> flags;
  for (const Surveyed& entry : Gate()) {
    for (const std::string_view word : entry.traits.Words()) flags.emplace(word);
  }
  for (const Recipe& recipe : GraphSuite(/*full=*/false)) {
    const Traits traits = TraitsOf(recipe);
    for (const std::string_view word : traits.Words()) flags.emplace(word);
  }
  for (const RecipeKind* kind : kRecipeKinds) {
    for (const RecipeWord& word : kind->words)
      EXPECT_TRUE(!word.IsFlag() || flags.contains(std::string(word.name))) << word.name;
  }
}

TEST(Suite, GraphsAreDistinctAndOnlyForTargetsThatTakeThem) {
  const std::vector<CaseSource> all = SuiteCases({.full = true, .with_graphs = true});
  std::set<std::string> names;
  for (const CaseSource& source : all) EXPECT_TRUE(names.insert(source.name).second) << source.name;
  for (const CaseSource& source : all) ASSERT_EQ(!!source.graph, IsGraph(ParseRecipe(source.name)));
  EXPECT_TRUE(std::ranges::none_of(SuiteRecipes({}), [](const Recipe& r) { return IsGraph(r); }));
  for (const Recipe& recipe : GraphSuite(/*full=*/false))
    EXPECT_TRUE(names.contains(RecipeText(recipe)));
}

TEST(Suite, Version2HasWeightsOfMinus128OnlyOnRequest) {
  EXPECT_TRUE(std::ranges::none_of(
      Gate(), [](const Surveyed& entry) { return entry.situations.Has(Site::kWeight, kMin); }));
  EXPECT_GT(std::ranges::count(SuiteRecipes({.full_weight_range = true}), ValuePattern::kMinus128,
                               &Recipe::values),
            100);
}

TEST(Suite, GateHasEnoughDistinctCasesAndHalfAreRecurrent) {
  std::set<std::string> names;
  size_t passing = 0, recurrent = 0;
  for (const Surveyed& entry : Gate()) {
    const std::string name = RecipeText(entry.recipe);
    EXPECT_TRUE(names.insert(name).second) << name;
    EXPECT_TRUE(ParseRecipe(name) == entry.recipe) << name;
    EXPECT_EQ(entry.traits.Has("invalid"), !entry.recipe.invalid.empty()) << name;
    EXPECT_FALSE(IsFailure(entry.status)) << name;
    passing += entry.status == Status::kPass;
    recurrent += entry.status == Status::kPass && IsRecurrent(entry.recipe.mode);
  }
  EXPECT_EQ(passing, 57588);
  EXPECT_GE(2 * recurrent, names.size());
}

TEST(Suite, AtMostTwoPercentAreInconclusiveInAnyMode) {
  int cases[kModeCount] = {}, inconclusive[kModeCount] = {};
  for (const Surveyed& entry : Gate()) {
    cases[entry.recipe.mode] += entry.recipe.invalid.empty();
    inconclusive[entry.recipe.mode] += entry.status == Status::kInconclusive;
  }
  for (const ModeInfo& info : kModes) {
    EXPECT_LE(50 * inconclusive[info.mode], cases[info.mode]) << ModeName(info.mode);
  }
}

// Small, so that a microcontroller's scope reaches it too.
TEST(Suite, ASmallPassingCaseReachesEverySituation) {
  Situations seen[kModeCount];
  for (const Surveyed& entry : Gate()) {
    if (entry.status == Status::kPass && entry.traits.Number("bytes") <= 4096) {
      seen[entry.recipe.mode] |= entry.situations;
    }
  }
  for (const ModeInfo& info : kModes) {
    const std::vector<std::string> reached = seen[info.mode].Names();
    for (const std::string& name : RequiredSituations(info.mode).Names()) {
      EXPECT_EQ(std::ranges::count(reached, name), 1) << ModeName(info.mode) << ": " << name;
    }
  }
}

// The counts follow from the options alone, so this does not repeat how the suite is built.
TEST(Suite, GateHoldsEveryCombinationOfStructuralOptions) {
  std::set<std::string> combinations[kModeCount];
  for (const Surveyed& entry : Gate()) {
    const Recipe& r = entry.recipe;
    if (!r.invalid.empty()) continue;
    combinations[r.mode].insert(
        IsBinary(r.mode) ? fmt::format("{} {} {} {}", r.binary.same, int(r.binary.constant),
                                       int(r.binary.in_place), int(r.activation))
        : IsRnn(r.mode)
            ? fmt::format("{} {}", r.layer.time_major, int(r.activation))
            : fmt::format("{} {} {} {} {} {} {} {} {} {}", r.layer.time_major, r.layer.cifg,
                          r.layer.peephole, r.layer.outputs > 0, r.layer.proj_bias,
                          r.layer.layer_norm, r.layer.inputs20, r.layer.diagonal,
                          r.layer.cell_clip > 0, r.layer.proj_clip > 0));
  }
  constexpr int kActivations = 6, kLayouts = 2, kClips = 4;
  constexpr int kRoles = 3 + 2 + 2 + 2;  // where y may go: two inputs, either constant, one twice
  constexpr int kCifgPeephole = 4, kProjections = 3, kNormOrInputCount = 3;
  constexpr int kCell = kClips * kCifgPeephole * kProjections;
  const auto wanted = [&](const ModeInfo& info) {
    if (info.op == Op::kAdd) return kRoles * kActivations;
    if (info.op == Op::kRnn) return kLayouts * kActivations;
    if (info.mode == LOCKSTEP_LSTM_16X8) return kLayouts * kClips;
    return kLayouts * kCell * kNormOrInputCount * (IsQuantized(info.mode) ? 1 : 2);  // diagonal
  };
  for (const ModeInfo& info : kModes) {
    if (IsSparedInGate(info.mode) || IsLowered(info.mode)) continue;
    EXPECT_EQ(combinations[info.mode].size(), wanted(info)) << ModeName(info.mode);
  }
}

TEST(Suite, GateReachesTheSizesAndCallsInEveryMode) {
  const std::vector<const char*> add = {"rank=0", "rank=8",           "empty",    "elements=131073",
                                        "resize", "elements>1048576", "calls>500"};
  const std::vector<const char*> sequence = {"i=1025", "c=1025", "t=257", "b=17",     "t=0",
                                             "carry",  "warm",   "reset", "resize",   "new_weights",
                                             "i>8192", "t>4096", "b>256", "calls>500"};
  const std::vector<const char*> spared = {"i>1024",    "c>256", "b>64",  "b=0",
                                           "calls>256", "warm",  "reset", "new_weights"};
  const std::vector<const char*> elementwise = {"rank=0", "rank>4", "empty", "elements>65536",
                                                "resize"};
  const std::vector<const char*> dense = {"i>4096", "c>256",  "b>128",
                                          "b=0",    "resize", "new_weights"};
  for (const ModeInfo& info : kModes) {
    for (const char* text : info.op == Op::kAdd         ? add
                            : IsElementwise(info.mode)  ? elementwise
                            : IsDense(info.mode)        ? dense
                            : IsSparedInGate(info.mode) ? spared
                                                        : sequence) {
      const Selection selection(text);
      EXPECT_TRUE(std::ranges::any_of(Gate(),
                                      [&](const Surveyed& entry) {
                                        return entry.recipe.mode == info.mode &&
                                               selection.Matches(entry.traits);
                                      }))
          << ModeName(info.mode) << ": " << text;
    }
  }
}

TEST(Suite, GateSweepsEveryCodeOfEachActivation) {
  std::set<Mode> swept;
  for (const Surveyed& entry : Gate()) {
    if (!IsActivation(entry.recipe.mode) || !entry.traits.Has("values=sweep")) continue;
    const Case test = RecipeCase(entry.recipe);
    if (entry.status != Status::kPass || test.calls[0].writes.empty()) continue;
    const Array& a = test.calls[0].writes[0].value;
    std::set<double> codes;
    for (int64_t at = 0; at < a.size() && !IsFloat(a.type); ++at) codes.insert(a.Get(at));
    if (std::ssize(codes) == int64_t{1} << 8 * TypeSize(a.type)) swept.insert(entry.recipe.mode);
  }
  for (const ModeInfo& info : kModes) {
    EXPECT_EQ(swept.contains(info.mode), IsActivation(info.mode) && IsQuantized(info.mode))
        << ModeName(info.mode);
  }
}

TEST(Suite, AnotherSeedChangesOnlyTheValues) {
  const std::vector<Recipe> other = SuiteRecipes({}, 3);
  ASSERT_EQ(other.size(), Gate().size());
  Recipe first = other[0];
  EXPECT_NE(first.seed, Gate()[0].recipe.seed);
  first.seed = Gate()[0].recipe.seed;
  EXPECT_TRUE(first == Gate()[0].recipe);
}

TEST(Suite, Names) {
  EXPECT_EQ(SuiteId::Parse("Gate").Text(), "gate@3");
  EXPECT_EQ(SuiteId::Parse("full@1").Text(), "full@1");
  EXPECT_THROW(SuiteId::Parse("gate@4"), InputError);
  EXPECT_THROW(SuiteId::Parse("quick"), InputError);
}

}  // namespace
}  // namespace lockstep
