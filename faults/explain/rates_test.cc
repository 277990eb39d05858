// How often explanations, groups and `identify` are right about planted faults. Each test prints
// the figures that docs/results.md has.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>

#include "base/random.h"
#include "base/words.h"
#include "conformance/cases/suites/suite.h"
#include "conformance/judge/profile_file.h"
#include "conformance/run/identify/identify.h"
#include "conformance/run/shrink/shrink_groups.h"
#include "faults/explain/explanation.h"
#include "faults/explain/planted_suspects.h"
#include "faults/selftest/sweep.h"

namespace lockstep::faults {
namespace {

namespace fs = std::filesystem;

constexpr int kJobs = 2;

const std::string& Share() {
  static const std::string share = [] {
    const fs::path folder = fs::path(testing::TempDir()) / "share";
    fs::create_directories(folder / "workers");
    fs::create_symlink(fs::absolute("faults/fault_worker"), folder / "workers/fault_worker");
    fs::create_symlink(fs::absolute("conformance/judge/profiles"), folder / "profiles");
    return folder;
  }();
  return share;
}

const std::vector<CaseSource>& Gate() {
  static const std::vector<CaseSource> gate = SuiteCases({.full_weight_range = true});
  return gate;
}

// Each bug, with the first case of the gate that catches it.
const std::vector<std::pair<const Fault*, Alarm>>& Catches() {
  static const auto catches = [] {
    std::vector<Planting> plantings;
    for (const Fault& fault : Catalogue()) {
      if (!fault.conforms()) plantings.push_back({&fault, fault.modes});
    }
    const std::vector<Detection> found =
        Sweep(Gate(), plantings, {.share = Share(), .jobs = kJobs});
    std::vector<std::pair<const Fault*, Alarm>> list;
    for (size_t index = 0; index < found.size(); ++index)
      list.emplace_back(plantings[index].fault, found[index].first.value());
    return list;
  }();
  return catches;
}

TargetPool Open(const Planted& planted) {
  return {{planted.TargetName()}, {}, {.share = Share()}, kJobs};
}

Verdict VerdictOf(const Fault& fault, const Case& test) {
  TargetPool pool = Open({{&fault}});
  return SolvedCase(test, {}).Run(pool.records()[0], pool.Get(0, 0));
}

TEST(Explain, NamesTheRightFaultAmongThree) {
  int named = 0, alone = 0, quick = 0;
  for (const auto& [fault, alarm] : Catches()) {
    const auto start = std::chrono::steady_clock::now();
    TargetPool pool = Open({{fault}});
    PlantedSuspects suspects(Share(), 1);
    const std::vector<Match> matches =
        Explain(pool.records()[0], pool.Get(0, 0), RecipeCase(ParseRecipe(alarm.recipe)), suspects)
            .matches;
    const bool right =
        matches.size() <= 3 && std::ranges::count(matches, fault->name, &Match::name) == 1;
    const bool in_time = std::chrono::steady_clock::now() - start < std::chrono::seconds(2);
    named += right;
    alone += right && matches.size() == 1;
    quick += right && in_time;
    if (!right || !in_time)
      fmt::print("{}: {} matches{}\n", fault->name, matches.size(), in_time ? "" : ", slow");
  }
  fmt::print("named {} of {}: {} alone, {} within 2 s\n", named, Catches().size(), alone, quick);
  EXPECT_GE(10 * named, 9 * std::ssize(Catches()));
}

void ExpectSameOutputs(const Outcome& one, const Outcome& other, const std::string& names) {
  ASSERT_EQ(one.ending, other.ending) << names;
  if (one.ending != Ending::kCompleted) {
    EXPECT_EQ(one.message, other.message) << names;
    return;
  }
  for (size_t call = 0; call < one.calls.size(); ++call) {
    const Array &a = one.calls[call].outputs[0], &b = other.calls[call].outputs[0];
    for (int64_t index = 0; index < a.size(); ++index) {
      if (a.ElementText(index) == b.ElementText(index)) continue;
      ASSERT_NEAR(a.Get(index), b.Get(index),
                  IsFloat(a.type) ? 1e-4 * std::max(1.0, std::fabs(a.Get(index))) : 0)
          << names;
    }
  }
}

TEST(Explain, NamesNoOtherFaultForOneThatIsLeftOutUnlessTheOutputsAgree) {
  int others = 0;
  for (const auto& [fault, alarm] : Catches()) {
    const Case test = RecipeCase(ParseRecipe(alarm.recipe));
    TargetPool pool = Open({{fault}});
    PlantedSuspects suspects(Share(), 1, {}, fault);
    const std::vector<Match> matches =
        Explain(pool.records()[0], pool.Get(0, 0), test, suspects).matches;
    others += !matches.empty();
    for (const Match& match : matches) {
      ExpectSameOutputs(pool.Get(0, 0).Run(test),
                        Open({{&FindFault(match.name)}}).Get(0, 0).Run(test),
                        fmt::format("{} for {}", match.name, fault->name));
    }
  }
  fmt::print("another is named for {} of {}\n", others, Catches().size());
}

// For a bug that is not in the catalogue.
class NoSuspects : public Suspects {
  std::vector<Match> Matching(int, Replayer&, const Case&, const Failure&) override { return {}; }
  bool Fails(int, const Match&, const TargetRecord&, SolvedCase&) override { return false; }
};

constexpr int kCasesForGroups = 3000;

// Two or three that the first cases catch. In every other planting, they share a mode.
Planted Draw(int number) {
  Random random(number);
  Planted planted;
  ModeSet shared = ~ModeSet();
  while (std::ssize(planted.faults) < 2 + number / 2 % 2) {
    const auto& [fault, alarm] = random.Pick(Catches());
    if (alarm.position > kCasesForGroups || fault->on_threads ||
        std::ranges::count(planted.faults, fault) > 0 || (shared & fault->modes).Count() == 0)
      continue;
    if (number % 2 == 1) shared = shared & fault->modes;
    planted.faults.push_back(fault);
  }
  return planted;
}

// The one fault that fails the case by itself, if only one does.
const Fault* AloneIn(const Planted& planted, const Case& test) {
  std::vector<const Fault*> failing = planted.faults;
  std::erase_if(failing, [&](const Fault* fault) { return !VerdictOf(*fault, test).failure; });
  return failing.size() == 1 ? failing[0] : nullptr;
}

// Another fault may fail every case that this one does, and then no case can show it alone.
bool CanShowAlone(const Planted& planted, const Fault* fault, std::vector<CaseSource>& sources) {
  std::vector<std::string> names = {Planted{{fault}}.TargetName()};
  for (const Fault* other : planted.faults) names.push_back(Planted{{other}}.TargetName());
  TargetPool pool(names, {}, {.share = Share()}, kJobs);
  return std::ranges::any_of(RunCheck(sources, pool, {}).cases, [](const CaseResults& results) {
    return results.verdicts[0].failure &&
           std::ranges::count_if(results.verdicts, IsFailure, &Verdict::status) == 1;
  });
}

TEST(Groups, EachOfSeveralFaultsGetsOneThatShowsItAlone) {
  std::vector<CaseSource> sources(Gate().begin(), Gate().begin() + kCasesForGroups);
  int faults = 0, masked = 0, shown[2] = {}, groups[2] = {};
  for (int number = 0; number < 40; ++number) {
    const Planted planted = Draw(number);
    TargetPool pool = Open(planted);
    Report report = RunCheck(sources, pool, {});
    PlantedSuspects known(Share(), kJobs);
    NoSuspects none;
    std::set<const Fault*> alone[2];
    for (const int blind : {0, 1}) {
      GroupByCause(sources, pool, blind ? static_cast<Suspects&>(none) : known, "", report);
      groups[blind] += static_cast<int>(report.groups.size());
      for (const FailureGroup& group : report.groups) {
        const std::string& replay =
            group.shrunk_case.empty() ? report.cases[group.example].name : group.shrunk_case;
        alone[blind].insert(AloneIn(planted, RecipeCase(ParseRecipe(replay))));
      }
    }
    for (const Fault* fault : planted.faults) {
      ++faults;
      for (const int blind : {0, 1}) shown[blind] += alone[blind].contains(fault);
      if (alone[0].contains(fault) && alone[1].contains(fault)) continue;
      const bool is_masked = !alone[0].contains(fault) && !alone[1].contains(fault) &&
                             !CanShowAlone(planted, fault, sources);
      masked += is_masked;
      fmt::print("{} in {}: {}\n", fault->name, planted.Text(),
                 is_masked                  ? "masked"
                 : alone[0].contains(fault) ? "missed if blind"
                                            : "missed");
    }
  }
  fmt::print(
      "of {} faults, {} are masked; {} are shown alone in {} groups, or {} in {} without the "
      "catalogue\n",
      faults, masked, shown[0], groups[0], shown[1], groups[1]);
  EXPECT_GE(10 * shown[0], 9 * faults);
}

// On the gate's cases in the fault's modes, starting with one that catches it.
TEST(Identify, RefusesEveryFaultThatIsNoArithmetic) {
  const std::set<std::string_view> arithmetics = {
      "infinity-not-clamped", "subnormal-sum-flushed", "subnormal-input-flushed",
      "lstm-rounds-once",
      "bound-ties-to-even",  // as in TVM
      "fc-ties-to-even",
      // Coarser activations.
      "tanh-small-is-identity", "tanh-12-bits", "tanh-linear-too-far", "tanh-flat-too-soon",
      "sigmoid-flat-too-soon", "shut-gate-leaks",
      // Another rounding in every gate or product, which most plain cases show.
      "input-product-ties", "multiplier-not-cut", "mul-ties-up"};
  for (const auto& [fault, alarm] : Catches()) {
    std::vector<CaseSource> sources = {RecipeSource(ParseRecipe(alarm.recipe))};
    for (const CaseSource& source : Gate()) {
      const Recipe recipe = ParseRecipe(source.name);
      if (fault->modes.Has(recipe.mode) && recipe.values != ValuePattern::kMinus128)
        sources.push_back(source);
    }
    TargetPool pool = Open({{fault}});
    const Identification found = Identify(sources, pool, BuiltInProfiles(Share()), {});
    EXPECT_EQ(found.unexplained.empty(), arithmetics.contains(fault->name))
        << fault->name << ": " << Description(found.profile);
  }
}

}  // namespace
}  // namespace lockstep::faults
