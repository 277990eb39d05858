#include <gtest/gtest.h>

#include <algorithm>

#include "conformance/run/shrink/shrink_case.h"
#include "fuzz/campaign/block.h"
#include "fuzz/campaign/steering.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"

namespace lockstep::fuzz {
namespace {

// The reference, but for what `bug` does to its outcome.
class BuggyTarget : public Target {
 public:
  using Bug = std::function<void(const Case&, Outcome&)>;
  explicit BuggyTarget(Bug bug, TargetInfo info = {.name = "buggy"})
      : bug_(std::move(bug)), record_(std::move(info)) {}

  const TargetInfo& info() const override { return record_.info; }
  Outcome Run(const Case& test) override {
    ++runs;
    if (IsValid(test)) work += Work(test);
    const Expectation expected = Expect(test, {});
    if (!expected.valid) return {Ending::kError};
    Outcome outcome = {.calls = expected.calls};
    bug_(test, outcome);
    if (outcome.ending == Ending::kCrashed) Restart();
    return outcome;
  }
  void Restart() override { spoiled = false; }

  Replayer MakeReplayer() { return {record_, *this}; }

  int runs = 0;
  int64_t work = 0;
  bool spoiled = false;

 private:
  Bug bug_;
  TargetRecord record_;
};

void Spoil(Outcome& outcome, int64_t element = 0) {
  Array& output = outcome.calls.back().outputs[0];
  if (output.size() > 0) output.Set(element, output.Get(element) > 50 ? 0 : 100);
}

BuggyTarget::Bug WrongWhen(const char* selection) {
  return [selected = Selection(selection)](const Case& test, Outcome& outcome) {
    if (selected.Matches(TraitsOf(test))) Spoil(outcome);
  };
}

BuggyTarget::Bug EndsWhen(const char* selection, Ending ending) {
  return [selected = Selection(selection), ending](const Case& test, Outcome& outcome) {
    if (selected.Matches(TraitsOf(test))) outcome = {ending};
  };
}

std::string ShrunkText(BuggyTarget& target, const char* text) {
  Replayer replayer = target.MakeReplayer();
  const Recipe recipe = ParseRecipe(text);
  const MaybeFailure failure = replayer.Try(recipe, /*confirm=*/false);
  if (!failure) return "passes";
  const std::optional<Shrunk> shrunk = Shrink(replayer, recipe, *failure);
  return shrunk ? RecipeText(shrunk->recipe) : "not confirmed";
}

constexpr char kLargeLstm[] =
    "lstm int8 b=3 t=?5 i=20 c=37 o=11 time_major cifg peephole proj_bias layer_norm cell_clip=2 "
    "values=extremes zeros=low calls=run,resize,reset,warm memory=odd seed=99";

TEST(Shrink, KeepsOnlyWhatTheFailureNeeds) {
  BuggyTarget wrong(WrongWhen("peephole reset c>=21 t>1"));
  EXPECT_EQ(ShrunkText(wrong, kLargeLstm),
            "lstm int8 b=1 t=2 i=1 c=21 peephole calls=reset seed=0");
  BuggyTarget crashing(EndsWhen("layer_norm o<c", Ending::kCrashed));
  EXPECT_EQ(ShrunkText(crashing, kLargeLstm), "lstm int8 b=1 t=1 i=1 c=2 o=1 layer_norm seed=0");
  BuggyTarget broadcast(WrongWhen("broadcast elements>4 act=relu6"));
  EXPECT_EQ(ShrunkText(broadcast, "add int8 a=3x1x70 b=4x1 const=b act=relu6 scales=pot seed=5"),
            "add int8 a=5 b=1 act=relu6 seed=0");
}

TEST(Shrink, DoesNotSlipIntoAnotherSymptom) {
  BuggyTarget target([](const Case& test, Outcome& outcome) {
    WrongWhen("c>=5")(test, outcome);
    EndsWhen("c<5", Ending::kCrashed)(test, outcome);
  });
  EXPECT_EQ(ShrunkText(target, "rnn float c=9 seed=3"), "rnn float b=1 t=1 i=1 c=5 seed=0");
}

TEST(Shrink, CutsOutOneRarePairOfOperands) {
  BuggyTarget target([](const Case& test, Outcome& outcome) {
    const Array &a = test.calls[0].writes[0].value, &b = test.calls[0].writes[1].value;
    for (int64_t at = 0; at < a.size(); ++at) {
      if (a.Get(at) == 37 && b.Get(at) == -91) Spoil(outcome, at);
    }
  });
  const Recipe shrunk = ParseRecipe(ShrunkText(target, "add int8 a=256x256 values=sweep"));
  EXPECT_EQ(ElementCount(RecipeCase(shrunk).model), 3) << RecipeText(shrunk);
}

TEST(Shrink, TriesFewCasesThatHang) {
  int hangs = 0;
  BuggyTarget target([&](const Case& test, Outcome& outcome) {
    EndsWhen("peephole c>1", Ending::kTimedOut)(test, outcome);
    hangs += outcome.ending == Ending::kTimedOut;
  });
  EXPECT_NE(ShrunkText(target, kLargeLstm), kLargeLstm);
  EXPECT_LE(hangs, 5);
}

TEST(Shrink, SpendsLittleWorkOnASlowTarget) {
  const TargetInfo device = {.identity = {{kMaxFootprintKey, "1000000"}}};
  constexpr char kLarge[] = "rnn float b=1 t=200 i=40 c=40 act=relu seed=1";
  const Case test = RecipeCase(ParseRecipe(kLarge));
  // It may have 20 million multiply-adds, and runs the case before and after.
  const int64_t most = 20'000'000 + 2 * Work(test);
  BuggyTarget needs_all(WrongWhen("t>=200 i>=40 c>=40"), device);
  EXPECT_EQ(ShrunkText(needs_all, kLarge), "rnn float b=1 t=200 i=40 c=40 seed=0");
  EXPECT_LE(needs_all.work, most);

  BuggyTarget by_values(WrongWhen("t>=200 i>=40 c>=40"), device);
  Replayer replayer = by_values.MakeReplayer();
  ShrinkCase(replayer, test, *replayer.Try(test, false), {});
  EXPECT_LE(by_values.work, most);

  // A case that is too large to be tried again still gets smaller.
  BuggyTarget needs_little(WrongWhen("t>=3 c>=5"), device);
  EXPECT_EQ(ShrunkText(needs_little, "rnn float t=200 i=200 c=200"),
            "rnn float b=1 t=3 i=1 c=5 seed=0");
}

TEST(Shrink, MakesFewTriesOnTwoThreads) {
  // As a race does, it fails now and then, and so keeps the shrinker going.
  BuggyTarget target(
      [&](const Case& test, Outcome& outcome) {
        if (target.runs == 1 || (test.calls.size() == 4 && target.runs % 150 == 0)) Spoil(outcome);
      },
      {.identity = {{kReentrantKey, kAskedFor}}});
  Replayer replayer = target.MakeReplayer();
  const Recipe recipe = ParseRecipe(kLargeLstm);
  const std::optional<Shrunk> shrunk = Shrink(replayer, recipe, *replayer.Try(recipe, false),
                                              {.is_known = [](const Shrunk&) { return true; }});
  EXPECT_EQ(shrunk.value().recurrence, Recurrence::kUnknown);
  EXPECT_LE(target.runs, 400);
}

TEST(Shrink, TrustsOnlyAFreshWorker) {
  BuggyTarget target([&](const Case& test, Outcome& outcome) {
    target.spoiled |= *TraitsOf(test).Number("c") >= 7;
    if (target.spoiled) Spoil(outcome);
  });
  EXPECT_EQ(ShrunkText(target, "rnn float c=12"), "rnn float b=1 t=1 i=1 c=7 seed=0");
  target.spoiled = true;
  EXPECT_EQ(ShrunkText(target, "rnn float c=3"), "not confirmed");
}

TEST(ShrinkCase, KeepsTheOneWeightThatMatters) {
  const auto weights = [](auto& test) -> auto& {
    return *test.model.Input(Info(Op::kLstm).cells[0].r[2])->data;
  };
  BuggyTarget target([&](const Case& test, Outcome& outcome) {
    if (std::ranges::count(weights(test), 0x80) > 0) Spoil(outcome);
  });
  Case test = RecipeCase(ParseRecipe(kLargeLstm));
  weights(test)[200] = 0x80;
  Replayer replayer = target.MakeReplayer();
  const Case small = ShrinkCase(replayer, test, *replayer.Try(test, false), {.budget = 600});
  EXPECT_TRUE(Selection("b=1 t=1 i=1 c=1 o=1 calls=1 !cell_clip").Matches(TraitsOf(small)))
      << TraitsOf(small).text();
  EXPECT_EQ(weights(small), Bytes{0x80});
  EXPECT_EQ(small.model.Input(Info(Op::kLstm).cells[0].w[2])->data, Bytes{0});
}

TEST(RecipeLike, HasTheOptionsAndSizesOfTheCase) {
  for (const char* text :
       {"lstm int8 b=3 t=?5 i=20 c=37 o=11 time_major cifg cell_scale=-10 seed=0",
        "add uint8 a=?2x1 b=4 const=b act=relu seed=0"}) {
    EXPECT_EQ(RecipeText(RecipeLike(RecipeCase(ParseRecipe(text))).value()), text);
  }
}

void RunUpTo(BuggyTarget& target, int64_t block, int cases, const char* filter,
             BlockProgress& progress) {
  std::vector<Replayer> replayers = {target.MakeReplayer()};
  const auto never = [](auto&&...) { return false; };
  RunBlock({1, block, cases, Selection(filter), never, [] { return -1.0; }, never, never},
           replayers, progress);
}

// The findings' recipes without their modes, any of which will do.
std::vector<std::string> Described(const Results& results) {
  std::vector<std::string> lines;
  for (const Finding& finding : results.findings.Distinct()) {
    lines.push_back(finding.recipe.substr(finding.recipe.find("b=")));
  }
  std::ranges::sort(lines);
  return lines;
}

constexpr char kSmallRnns[] = "rnn bytes<3000";

TEST(Block, DuplicatesCollapseAndDistinctBugsStay) {
  BuggyTarget target([](const Case& test, Outcome& outcome) {
    WrongWhen("time_major b>1; act=relu6; c>=17; hybrid warm")(test, outcome);
    EndsWhen("fed_weights", Ending::kCrashed)(test, outcome);
  });
  Results total;
  for (const int64_t block : {0, 2, 4}) {
    BlockProgress progress;
    RunUpTo(target, block, 100, kSmallRnns, progress);
    total.Add(progress.results);
  }
  EXPECT_GT(total.targets["buggy"].counts[Status::kFail], 50);
  EXPECT_EQ(Described(total),
            (std::vector<std::string>{
                "b=1 t=1 i=1 c=1 act=relu6 seed=0", "b=1 t=1 i=1 c=1 calls=warm seed=0",
                "b=1 t=1 i=1 c=1 fed_weights seed=0", "b=1 t=1 i=1 c=17 seed=0",
                "b=2 t=1 i=1 c=1 time_major seed=0"}));
}

TEST(Findings, AStrayWriteIsOneFindingWhateverItHits) {
  Results results;
  const auto add = [&](const char* recipe, FailureKind kind) {
    results.findings.Add(MakeFinding("t", {ParseRecipe(recipe), {kind}, Recurrence::kAlways}));
  };
  add("lstm int8 o=105 peephole", FailureKind::kCrash);
  add("lstm int8 b=7 o=17 peephole time_major", FailureKind::kCrash);
  add("lstm int8 o=33 peephole layer_norm", FailureKind::kNotRepeatable);
  add("lstm int8 c=17", FailureKind::kCrash);
  add("lstm int8 c=2 cifg", FailureKind::kCrash);
  EXPECT_EQ(Described(results),
            (std::vector<std::string>{"b=1 t=1 i=1 c=1 o=105 peephole seed=0",
                                      "b=1 t=1 i=1 c=17 seed=0", "b=1 t=1 i=1 c=2 cifg seed=0"}));
}

TEST(Block, GoesOnFromAnyCaseWithoutRunningTheEarlierOnes) {
  BuggyTarget target(EndsWhen("hybrid", Ending::kDeclined));
  BlockProgress whole, pieces;
  RunUpTo(target, 0, 60, kSmallRnns, whole);
  for (const int cases : {1, 25, 60}) RunUpTo(target, 0, cases, kSmallRnns, pieces);
  EXPECT_EQ(target.runs, 120);
  EXPECT_EQ(pieces.services, whole.services);
  EXPECT_EQ(pieces.results.situations, whole.results.situations);
  // One mode in five is served, and the others fade.
  EXPECT_GT(std::ranges::count(whole.services, 's'), 45);
}

TEST(Steering, ReturnsToARareSituation) {
  // The situation is made up: it stands for any that only a few recipes reach.
  const auto count_rare = [](bool tell) {
    int count = 0;
    for (int64_t block = 0; block < 16; block += 2) {
      Steering steering(0, block);
      for (int index = 0; index < kBlockCases; ++index) {
        const Recipe recipe = steering.Next();
        const bool rare = recipe.layer.diagonal && recipe.layer.layer_norm;
        count += rare;
        steering.Note(recipe, Service::kServed,
                      Traits(rare && tell ? "x/common x/rare" : "x/common"));
      }
    }
    return count;
  };
  EXPECT_GT(count_rare(true), count_rare(false) * 3 / 2);
}

}  // namespace
}  // namespace lockstep::fuzz
