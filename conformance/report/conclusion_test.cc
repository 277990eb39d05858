// Random runs, held against a second statement of the rules for a green verdict.
#include "conformance/report/conclusion.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <pugixml.hpp>

#include "base/json.h"
#include "base/random.h"
#include "conformance/judge/tally.h"
#include "conformance/report/formats.h"
#include "conformance/report/groups.h"
#include "conformance/report/merge.h"
#include "conformance/report/terminal.h"

namespace lockstep {
namespace {

using enum Status;

enum class Kind : uint8_t { kSuite, kModel, kNamed };

Verdict RandomVerdict(Random& random, bool valid, int passes_in_ten) {
  const Status status = !valid ? random.Pick({kRefused, kRefused, kAccepted})
                        : random.Between(1, 10) <= passes_in_ten
                            ? kPass
                            : random.Pick({kInconclusive, kUnsupported, kUnsupported, kWaived,
                                           kWaived, kFail, kCrash});
  Verdict verdict =
      IsFailure(status) || status == kWaived
          ? FailedVerdict({status == kCrash ? FailureKind::kCrash : FailureKind::kValue, "wrong"})
          : Verdict();
  verdict.status = status;
  if (status == kWaived) verdict.note = "W";
  return verdict;
}

void DrawVerdicts(Random& random, Report& run) {
  const int passes_in_ten = random.Pick({0, 5, 8, 9, 10});
  for (CaseResults& results : run.cases) {
    results.verdicts.clear();
    for (TargetRecord& target : run.targets) {
      results.verdicts.push_back(
          target.Takes(results.traits)
              ? RandomVerdict(random, results.mode.has_value(), passes_in_ten)
              : Verdict{kUnsupported});
    }
  }
  for (TargetRecord& target : run.targets) {
    const bool used = std::ranges::any_of(run.cases, [](const CaseResults& results) {
      return std::ranges::count(results.verdicts, kWaived, &Verdict::status) > 0;
    });
    target.waivers.clear();
    if (used || random.OneIn(2))
      target.waivers = {{.id = "W", .reason = "why", .cases = Selection("add")}};
  }
}

Report RandomRun(Random& random, Kind kind) {
  Report run = {.suite = kind == Kind::kSuite ? "gate@1" : "",
                .listed_cases = random.Between(1, 8)};
  if (kind == Kind::kModel) run.paths = {"m.tflite"};
  for (int count = random.Between(1, 2); count > 0; --count) {
    TargetInfo info = {.name = fmt::format("target{}", count)};
    if (random.OneIn(2)) info.scope = random.Pick({"add", "add int8", "add int8; add int32 empty"});
    run.targets.emplace_back(info);
  }
  for (int position = 0; position < run.listed_cases; ++position) {
    const Mode mode = random.Pick({LOCKSTEP_ADD_INT8, LOCKSTEP_ADD_INT32});
    const bool valid = kind == Kind::kModel || !random.OneIn(8);
    const std::string name = kind == Kind::kModel
                                 ? fmt::format("m.tflite#0.{}:wide:{}", int{mode}, position)
                                 : fmt::format("add case {}", position);
    run.cases.push_back({position, name, valid ? std::optional(mode) : std::nullopt,
                         Traits(ModeName(mode) + (!valid            ? " invalid"
                                                  : random.OneIn(4) ? " empty"
                                                                    : ""))});
  }
  DrawVerdicts(random, run);
  return run;
}

// In a model, each mode is one operator here.
void ExpectEvidence(const Report& run, Kind kind) {
  for (size_t target = 0; target < run.targets.size(); ++target) {
    std::set<Mode> shown, owed;
    bool all_as_asked = true;
    for (size_t index = 0; index < run.cases.size(); ++index) {
      const CaseResults& results = run.cases[index];
      const Status status = results.verdicts[target].status;
      EXPECT_TRUE(!IsFailure(status) || run.IsKnown(index, target));
      all_as_asked &= status == kPass || status == kRefused;
      if (!results.mode) continue;
      if (status == kPass && !results.traits.Has("empty")) shown.insert(*results.mode);
      const std::optional<Selection>& scope = run.targets[target].scope;
      const bool promised =
          kind == Kind::kSuite && run.shard.count == 1 && scope && scope->Matches(results.traits);
      if (promised || (kind == Kind::kModel && status != kUnsupported)) owed.insert(*results.mode);
    }
    EXPECT_TRUE(!shown.empty() || run.cases.empty() || (kind == Kind::kNamed && all_as_asked));
    EXPECT_TRUE(std::ranges::includes(shown, owed));
  }
}

// Returns the exit code.
int ExpectFormatsAgree(Report run, Kind kind) {
  run.groups = GroupFailures(run);
  const int code = ExitCode(run);
  const std::string terminal = TerminalReport(run, "lockstep");
  SCOPED_TRACE(terminal);
  EXPECT_TRUE(Split(terminal, "\n").back().starts_with(std::array{"OK", "FAILED", "ERROR"}[code]));
  EXPECT_EQ(ParseJson(ReportJson(run)).at("exit_code"), code);
  EXPECT_TRUE(MarkdownReport(run, "lockstep")
                  .starts_with(std::array{"## Lockstep passed", "## Lockstep failed",
                                          "## Lockstep proved nothing"}[code]));
  EXPECT_NE(HtmlReport(run, "lockstep").find(fmt::format("\"exitCode\":{}", code)),
            std::string::npos);
  pugi::xml_document junit;
  junit.load_string(JunitReport(run, "lockstep").c_str());
  EXPECT_EQ(!junit.select_nodes("//failure").empty(), code == 1);
  EXPECT_EQ(!junit.select_nodes("//error").empty(), code == 2);
  if (code == 0) ExpectEvidence(run, kind);
  return code;
}

std::string Stored(const Report& run, const std::string& name) {
  const std::string path = testing::TempDir() + "/" + name + ".json";
  WriteFile(path, ReportJson(run));
  return path;
}

TEST(Conclusion, GreenRestsOnEvidenceAndEveryFormatAndShardingAgrees) {
  int seen[3][3] = {};  // by kind and exit code
  for (int seed = 0; seed < 900 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto kind = static_cast<Kind>(seed % 3);
    const Report whole = RandomRun(random, kind);
    std::optional<Baseline> baseline;
    if (random.OneIn(2)) {
      Report before = whole;
      if (random.OneIn(2)) DrawVerdicts(random, before);
      baseline.emplace(Stored(before, "baseline"), whole);
    }
    const auto judged = [&](Report run) {
      if (baseline) run.baseline = baseline->Compare(run);
      return ExpectFormatsAgree(std::move(run), kind);
    };
    const int code = judged(whole);
    ++seen[seed % 3][code];

    std::vector<FromFile<Report>> shards;
    bool any_red = false;
    for (Shard shard = {1, random.Between(2, 3)}; shard.index <= shard.count; ++shard.index) {
      Report part = whole;
      part.shard = shard;
      std::erase_if(part.cases,
                    [&](const CaseResults& results) { return !shard.Holds(results.position); });
      any_red |= judged(part) == 1;
      shards.push_back({"shard", LoadReport(Stored(part, "shard"))});
    }
    EXPECT_EQ(any_red, code == 1);
    EXPECT_EQ(judged(MergeReports(shards, baseline ? &*baseline : nullptr)), code);
  }
  for (const auto& by_code : seen) EXPECT_GE(std::ranges::min(by_code), 20);
}

}  // namespace

}  // namespace lockstep
