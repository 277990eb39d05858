#include "faults/selftest/sweep.h"

#include <gtest/gtest.h>

#include <set>

#include "conformance/cases/suites/suite.h"
#include "conformance/targets/worker/in_process.h"
#include "faults/selftest/naive_tester.h"

namespace lockstep::faults {
namespace {

Planting HuntFor(std::string_view name) { return {&FindFault(name), FindFault(name).modes}; }

bool HasLongRuns(const ModeInfo& info) {
  return (info.op == Op::kRnn || info.op == Op::kLstm) && !IsQuantized(info.mode);
}

// 200 steps in every float and hybrid arithmetic.
std::vector<CaseSource> LongRuns() {
  std::vector<CaseSource> recipes;
  for (const ModeInfo& info : kModes) {
    if (!HasLongRuns(info)) continue;
    const std::vector<const char*> rnn = {"", "act=relu time_major"};
    const std::vector<const char*> lstm = {"peephole cell_clip=3", "o=9 proj_bias cifg layer_norm"};
    for (const char* options : info.op == Op::kRnn ? rnn : lstm) {
      recipes.push_back(
          RecipeSource(ParseRecipe(ModeName(info.mode) + " b=1 t=200 i=19 c=13 " + options +
                                   " seed=" + std::to_string(recipes.size()))));
    }
  }
  return recipes;
}

TEST(Faults, NamesAreDistinct) {
  for (const Fault& fault : Catalogue()) EXPECT_EQ(&FindFault(fault.name), &fault) << fault.name;
}

TEST(Judge, AcceptsEveryOrderOfSummingOver200Steps) {
  for (const CaseSource& source : LongRuns()) {
    const Case test = source.Make();
    const Expectation expected = Expect(test, {});
    std::set<Bytes> outputs;
    for (const Fault& variant : Catalogue()) {
      if (!variant.conforms()) continue;
      const Outcome outcome = InProcessTarget(PlantedPort(variant))->Run(test);
      const Verdict verdict = Judge(test, expected, outcome, {});
      ASSERT_EQ(verdict.status, Status::kPass)
          << variant.name << " on " << test.name << ": " << verdict.note
          << (verdict.failure ? verdict.failure->message : "");
      outputs.insert(outcome.calls[0].outputs[0].bytes);
    }
    // The variants really differ. A hybrid sum has so few terms that some orders coincide.
    EXPECT_GE(outputs.size(), IsHybrid(*ModeOf(test.model)) ? 3 : 8) << test.name;
  }
}

TEST(Judge, AcceptsEveryOrderOfSummingInNarrowFormats) {
  std::vector<Planting> plantings;
  for (const Fault& variant : Catalogue()) {
    if (variant.conforms()) plantings.push_back({&variant, variant.modes});
  }
  for (const Hardware& hardware : std::span(kHardware).subspan(1, 3)) {
    // Tighter than the built-in profiles, which allow for coarser activations.
    const Profile profile = {.arithmetic = {.value_format = hardware.values},
                             .sum_format = hardware.sums};
    for (const Detection& result :
         Sweep(UniformCases(300, 0), plantings, {.hardware = &hardware, .profile = profile}))
      EXPECT_FALSE(result.first) << hardware.profile << ": " << result.first->recipe << ": "
                                 << result.first->message;
  }
}

TEST(Judge, ReachesAVerdictOnLayersOfRealSizes) {
  for (const std::string mode : {"lstm float", "lstm hybrid-sym", "lstm hybrid-asym"}) {
    const Case test =
        RecipeCase(ParseRecipe(mode + " b=1 t=10 i=80 c=256 o=128 layer_norm weights=trained"));
    const auto status = [&](const Fault& fault) {
      return Judge(test, Expect(test, {}), InProcessTarget(PlantedPort(fault))->Run(test), {})
          .status;
    };
    EXPECT_EQ(status(FindFault("none")), Status::kPass) << mode;
    EXPECT_EQ(status(FindFault("norm-one-pass-running")), Status::kPass) << mode;
    EXPECT_EQ(status(FindFault("tanh-12-bits")), Status::kFail) << mode;
  }
}

TEST(Judge, RejectsSmallErrorsOver200StepsInEachMode) {
  std::vector<Planting> plantings;
  for (const ModeInfo& info : kModes) {
    if (!HasLongRuns(info)) continue;
    plantings.push_back({&FindFault("tanh-12-bits"), Only(info.mode)});
  }
  for (const Detection& result : Sweep(LongRuns(), plantings, {})) {
    ASSERT_TRUE(result.first);
    EXPECT_EQ(result.first->kind, FailureKind::kValue);
  }
}

TEST(Sweep, ResultsDoNotDependOnTheJobs) {
  std::vector<Planting> plantings;
  for (const Fault& fault : Catalogue()) {
    if (!fault.may_crash && !fault.conforms()) plantings.push_back({&fault, fault.modes});
  }
  const auto positions = [&](int jobs) {
    std::vector<int64_t> firsts;
    for (const Detection& result : Sweep(UniformCases(40, 0), plantings, {.jobs = jobs})) {
      firsts.push_back(result.first ? result.first->position : 0);
    }
    return firsts;
  };
  const std::vector<int64_t> alone = positions(1);
  EXPECT_GT(std::set(alone.begin(), alone.end()).size(), 10);
  EXPECT_EQ(positions(3), alone);
}

TEST(Sweep, AJudgeThatRejectsEverythingRaisesFalseAlarmsAndCatchesNothing) {
  const auto reject = [](const Case&, const Expectation&, const Outcome&) { return Failure(); };
  const std::vector<Detection> results =
      Sweep({RecipeSource(ParseRecipe("rnn float t=2 i=3 c=4")),
             RecipeSource(ParseRecipe("add int8 a=5"))},
            {HuntFor("none"), HuntFor("rnn-product-for-sum")}, {.judge = reject});
  EXPECT_EQ(results[0].alarms, 2);
  EXPECT_FALSE(results[1].first);
}

}  // namespace
}  // namespace lockstep::faults
