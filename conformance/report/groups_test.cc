// Failures with known causes, planted in a made-up suite, must come back as those causes.
#include "conformance/report/groups.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"
#include "conformance/judge/tally.h"

namespace lockstep {
namespace {

using Headings = std::vector<std::string>;

struct Cause {
  std::string cases;
  FailureKind kind = FailureKind::kValue;
  int one_in = 1;
};

Traits DrawTraits(Random& random) {
  Traits traits(random.Pick<const char*>(
      {"lstm float", "lstm int8 quantized", "lstm hybrid-sym hybrid", "rnn float"}));
  for (const char* word : {"time_major", "cifg", "peephole", "layer_norm", "cell-clip/above"}) {
    if (random.OneIn(3)) traits.Add(word);
  }
  traits.Add(random.OneIn(8) ? "act=none" : "act=tanh");
  const int cells = random.Between(1, 40);
  const int outputs = random.OneIn(2) ? cells : random.Between(1, 40);
  traits.Add(fmt::format("c={} o={} bytes={}", cells, outputs, cells * outputs));
  return traits;
}

Report RunWith(const std::vector<Cause>& causes) {
  Report report = {.targets = {{{"target"}}}};
  Random random(1);
  for (int position = 0; position < 1500; ++position) {
    report.cases.push_back({.position = position, .traits = DrawTraits(random), .verdicts = {{}}});
  }
  for (const Cause& cause : causes) {
    const Selection selection(cause.cases);
    for (CaseResults& results : report.cases) {
      if (!selection.Matches(results.traits) || !random.OneIn(cause.one_in)) continue;
      results.verdicts[0] = FailedVerdict({cause.kind, "wrong"});
    }
  }
  return report;
}

Headings HeadingsOf(const std::vector<Cause>& causes) {
  Headings headings;
  for (const FailureGroup& group : GroupFailures(RunWith(causes))) {
    headings.push_back(group.selection);
  }
  std::ranges::sort(headings);
  return headings;
}

TEST(Groups, NameEachCause) {
  EXPECT_EQ(HeadingsOf({}), Headings());
  EXPECT_EQ(HeadingsOf({{""}}), Headings({""}));
  EXPECT_EQ(HeadingsOf({{"int8 peephole o!=c"}}), Headings({"lstm int8 peephole o!=c"}));
  EXPECT_EQ(HeadingsOf({{"hybrid c%8!=0"}}), Headings({"lstm hybrid-sym c%8!=0"}));
  EXPECT_EQ(HeadingsOf({{"int8 cell-clip/above"},
                        {"rnn time_major", FailureKind::kShape},
                        {"lstm float o>c+16", FailureKind::kCrash}}),
            Headings({"lstm float o>c+16", "lstm int8 cell-clip/above", "rnn float time_major"}));
}

TEST(Groups, KeepABugThatStrikesByChanceTogether) {
  for (const int one_in : {2, 5, 40}) {
    EXPECT_EQ(HeadingsOf({{.cases = "int8", .one_in = one_in}}), Headings({"lstm int8"})) << one_in;
  }
  EXPECT_EQ(HeadingsOf({{.one_in = 20}}), Headings({"lstm", "rnn float"}));
}

TEST(Groups, SplitACauseOnlyByHowItsCasesFail) {
  const Cause values = {"int8 layer_norm"};
  EXPECT_EQ(HeadingsOf({values, {values.cases, FailureKind::kState, 10}}),
            Headings({"lstm int8 layer_norm"}));
  EXPECT_EQ(HeadingsOf({values, {values.cases, FailureKind::kCrash, 10}}),
            Headings(2, "lstm int8 layer_norm"));
}

TEST(Groups, HoldEveryFailureOnceAndCountThePasses) {
  Report report = RunWith({{.cases = "cifg", .one_in = 3}, {"act=none", FailureKind::kCrash}});
  for (CaseResults& results : report.cases) {
    if (results.traits.Has("rnn")) results.verdicts[0].status = Status::kWaived;
  }
  std::vector<int> times(report.cases.size());
  for (const FailureGroup& group : GroupFailures(report)) {
    const Selection selection(group.selection);
    for (const size_t index : group.cases) {
      const CaseResults& results = report.cases[index];
      ++times[index];
      EXPECT_TRUE(selection.Matches(results.traits));
      EXPECT_EQ(results.verdicts[0].failure->kind, group.kind);
      EXPECT_GE(results.traits.Number("bytes"), report.cases[group.example].traits.Number("bytes"));
    }
    EXPECT_EQ(group.passing, std::ranges::count_if(report.cases, [&](const CaseResults& results) {
                return results.verdicts[0].status == Status::kPass &&
                       selection.Matches(results.traits);
              }));
  }
  for (size_t index = 0; index < times.size(); ++index) {
    EXPECT_EQ(times[index], IsFailure(report.cases[index].verdicts[0].status));
  }
}

}  // namespace
}  // namespace lockstep
