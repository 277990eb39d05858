// Reading reports back, and what counts as worse than a baseline.
#include <gtest/gtest.h>

#include "base/files.h"
#include "base/testing.h"
#include "conformance/judge/tally.h"
#include "conformance/report/baseline.h"
#include "conformance/report/groups.h"
#include "conformance/report/terminal.h"

namespace lockstep {
namespace {

using enum Status;

const std::string kFile = testing::TempDir() + "/report.json";

Verdict Of(Status status) {
  const FailureKind kind = status == kCrash ? FailureKind::kCrash : FailureKind::kValue;
  Verdict verdict =
      IsFailure(status) || status == kWaived ? FailedVerdict({kind, "wrong"}) : Verdict();
  verdict.status = status;
  if (status == kWaived) verdict.note = "W1";
  return verdict;
}

Report RunOf(const std::vector<Status>& statuses) {
  Report report = {
      .suite = "gate@1", .listed_cases = std::ssize(statuses), .targets = {{{"avx2"}}}};
  for (const Status status : statuses) {
    const int64_t position = std::ssize(report.cases);
    const std::string rank = "rank=" + std::to_string(position);
    report.cases.push_back(
        {position, "case " + rank, LOCKSTEP_ADD_INT8, Traits("add int8 " + rank), {Of(status)}});
  }
  return report;
}

Report Compared(const Report& before, Report now) {
  WriteFile(kFile, ReportJson(before));
  now.baseline = Baseline(kFile, now).Compare(now);
  return now;
}

size_t Worse(const Report& before, const Report& now) {
  return Compared(before, now).baseline->worse.size();
}

std::vector<Waiver> OneWaiver() {
  return {{.id = "W1", .reason = "why", .cases = Selection("add")}};
}

TEST(ReportJson, RoundTrips) {
  Report report = RunOf({kPass, kFail, kCrash, kWaived, kUnsupported, kRefused});
  report.seed = ~uint64_t{0};
  report.filter = "add";
  report.paths = {"a \"model\""};
  report.replay_arguments = {"--profile", "mine.toml"};
  report.targets[0] = {
      {.name = "port:é", .scope = "add", .emulated = true, .identity = {{"chip", "M55"}}},
      {.name = "mine", .float_bits = 11},
      OneWaiver()};
  report.cases[0].verdicts[0] = {.bound_used = 0.25, .skipped = {"read h"}, .paths = {"flat"}};
  report.cases[1].verdicts[0] = FailedVerdict({FailureKind::kState,
                                               "two\nlines \x1b",
                                               1,
                                               2,
                                               3,
                                               4,
                                               5,
                                               INFINITY,
                                               0,
                                               {9, 9, 1, 2, {0.5, 1.001}},
                                               {"micro"}});
  report.cases[5].mode.reset();
  report.groups = GroupFailures(report);
  report.groups[0].confirmation = Confirmation::kNotReproduced;
  report.groups[0].shrunk_case = report.groups[0].shrunk_message = "smaller";
  WriteFile(kFile, ReportJson(report));

  const Report loaded = LoadReport(kFile);
  EXPECT_EQ(ReportJson(loaded), ReportJson(report));
  EXPECT_EQ(TerminalReport(loaded, "lockstep"), TerminalReport(report, "lockstep"));
  EXPECT_GT(loaded.cases[1].verdicts[0].failure->map.ratios[1], 1);
}

TEST(ReportJson, NamesWhatIsWrongWithAFile) {
  Report report = RunOf({kPass, kFail});
  report.groups = GroupFailures(report);
  const std::string good = ReportJson(report);
  const auto with = [&](std::string_view from, std::string_view to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  const std::pair<std::string, const char*> files[] = {
      {"", "not a whole report"},
      {good.substr(0, good.size() - 9), "not a whole report"},
      {"[]", "no 'format'"},
      {std::string(1'000'000, '['), "nests deeper"},
      {with("\"format\":1", "\"format\":2"), "needs a later Lockstep"},
      {with("\"check\"", "\"fuzz\""), "not a report of `check`"},
      {with("\"status\":\"pass\"", "\"status\":\"fine\""), "results[0]: unknown status 'fine'"},
      {with("\"cases\":[1]", "\"cases\":[7]"), "past the end"},
      {with("\"position\":1", "\"position\":0"), "out of order"}};
  for (const auto& [text, cause] : files) {
    WriteFile(kFile, text);
    EXPECT_TRUE(Refuses([] { LoadReport(kFile); }, cause));
  }
}

TEST(Baseline, WhatIsWorse) {
  const std::tuple<Status, Status, int> changes[] = {
      {kPass, kPass, 0},         {kPass, kFail, 1},         {kPass, kUnsupported, 1},
      {kPass, kInvalid, 1},      {kPass, kInconclusive, 0}, {kFail, kFail, 0},
      {kFail, kPass, 0},         {kFail, kUnsupported, 0},  {kFail, kCrash, 1},
      {kCrash, kFail, 0},        {kUnsupported, kFail, 1},  {kUnsupported, kUnsupported, 0},
      {kInconclusive, kFail, 1}, {kWaived, kFail, 1},       {kRefused, kAccepted, 0},
      {kRefused, kCrash, 1}};
  for (const auto& [before, now, code] : changes) {
    EXPECT_EQ(ExitCode(Compared(RunOf({kPass, before}), RunOf({kPass, now}))), code)
        << StatusName(before) << " to " << StatusName(now);
  }
  EXPECT_EQ(Worse(RunOf({kPass}), RunOf({kPass, kFail})), 1) << "a case that is new";
  EXPECT_EQ(ExitCode(Compared(RunOf({kFail}), RunOf({kFail}))), 2) << "nothing passed";
}

TEST(Baseline, OnlyANewWaiverExcusesACaseThatPassed) {
  Report before = RunOf({kPass}), now = RunOf({kWaived});
  now.targets[0].waivers = OneWaiver();
  EXPECT_EQ(Worse(before, now), 0);
  before.targets[0].waivers = OneWaiver();
  EXPECT_EQ(Worse(before, now), 1);
}

TEST(Baseline, APassBesideAKnownOverrunWasLuck) {
  Report before = RunOf({kPass}), now = RunOf({kWaived});
  now.targets[0].waivers = OneWaiver();
  now.targets[0].waivers[0].kinds = {FailureKind::kMemory, FailureKind::kValue};
  before.targets[0].waivers = now.targets[0].waivers;
  EXPECT_EQ(Worse(before, now), 0);
}

TEST(Baseline, AnUnnamedWaiverIsKnownByWhatItCovers) {
  Report before = RunOf({kPass}), now = RunOf({kWaived});
  before.targets[0].waivers = {{.id = "#1", .reason = "old", .cases = Selection("add")}};
  now.targets[0].waivers = {{.id = "#1", .reason = "new", .cases = Selection("int8")},
                            {.id = "#2", .reason = "old", .cases = Selection("add")}};
  now.cases[0].verdicts[0].note = "#2";
  EXPECT_EQ(Worse(before, now), 1);
  now.cases[0].verdicts[0].note = "#1";
  EXPECT_EQ(Worse(before, now), 0);
}

TEST(Baseline, OnlyASelectedCaseCanBeMissing) {
  Report before = RunOf({kPass, kPass}), now = RunOf({kPass});
  EXPECT_EQ(Worse(before, now), 1);
  now.filter = "rank=0";
  EXPECT_EQ(Worse(before, now), 0);
  now.filter = "";
  now.shard = {1, 2};
  EXPECT_EQ(Worse(before, now), 0);

  now = RunOf({kPass});
  before.suite = now.suite = "";
  before.cases[1].name = "big.tflite#0.3:wide:0";
  now.paths = {"big"};
  EXPECT_EQ(Worse(before, now), 0);
  now.paths = {"big.tflite"};
  EXPECT_EQ(Worse(before, now), 1);
}

TEST(Baseline, KnownFailuresAreInNoGroup) {
  const Report report = Compared(RunOf({kPass, kFail, kPass}), RunOf({kPass, kFail, kFail}));
  const std::vector<FailureGroup> groups = GroupFailures(report);
  ASSERT_EQ(groups.size(), 1);
  EXPECT_EQ(groups[0].cases, std::vector<size_t>{2});
}

TEST(Baseline, RefusesAnotherSuiteSeedProfileOrTarget) {
  const std::pair<void (*)(Report&), const char*> changes[] = {
      {[](Report& run) { run.suite = "gate@2"; }, "it is of gate@2, not of the suite gate@1"},
      {[](Report& run) { run.seed = 3; }, "its seed is 3, not 0"},
      {[](Report& run) { run.targets[0].profile.add_tolerance = 1; }, "profile"},
      {[](Report& run) { run.targets[0].info.name = "neon"; }, "only neon"}};
  for (const auto& [change, cause] : changes) {
    Report before = RunOf({kPass});
    change(before);
    EXPECT_TRUE(Refuses([&] { Worse(before, RunOf({kPass})); }, cause));
  }
}

TEST(Baseline, OfTheFirstReleaseServesARuntimeWhoseProfileWasRefined) {
  Report before = RunOf({kPass}), now = RunOf({kFail});
  before.targets[0].info.name = now.targets[0].info.name = "litert";
  now.targets[0].profile = {.name = "litert-x86", .vector_add = true};
  EXPECT_EQ(Worse(before, now), 1);
}

TEST(Baseline, APortMayMove) {
  Report before = RunOf({kPass}), now = RunOf({kUnsupported});
  before.targets[0].info.name = "port:main/port.so";
  now.targets[0].info.name = "port:branch/port.so";
  EXPECT_EQ(Worse(before, now), 1);
}

}  // namespace
}  // namespace lockstep
