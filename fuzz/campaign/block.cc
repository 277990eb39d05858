#include "fuzz/campaign/block.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "conformance/judge/evidence.h"
#include "conformance/run/case_loop.h"
#include "conformance/run/target_pool.h"
#include "fuzz/campaign/steering.h"
#include "models/lowered/lowered.h"

namespace lockstep::fuzz {
namespace {

constexpr int kMaxDraws = 100'000, kDrawsByChance = 10;  // for one case

// One operator or a graph.
struct Drawn {
  const Traits& traits() const { return solved ? solved->traits() : of_graph; }
  Verdict RunOn(Replayer& replayer) { return solved ? replayer.Run(*solved) : replayer.Run(graph); }

  std::optional<SolvedCase> solved;
  GraphCase graph;
  Traits of_graph;
};

bool SomeTakeGraphs(const std::vector<Replayer>& replayers) {
  return std::ranges::any_of(replayers, &TargetRecord::TakesGraphs, &Replayer::record);
}

class BlockRunner {
 public:
  BlockRunner(const BlockPlan& plan, std::vector<Replayer>& replayers, BlockProgress& progress)
      : plan_(plan),
        replayers_(replayers),
        progress_(progress),
        steering_(plan.seed, plan.number, SomeTakeGraphs(replayers)),
        random_(Random(plan.seed).Fork("aim").Fork(plan.number)) {
    for (const Replayer& replayer : replayers) targets_.push_back(replayer.record());
  }

  void Run() {
    for (int index = 0; index < plan_.cases && !IsOver(); ++index) {
      std::optional<Drawn> drawn = Draw();
      try {
        if (!drawn ||
            !(index < std::ssize(progress_.services) ? Recall(*drawn, index) : RunCase(*drawn)))
          return;
      } catch (const InputError& error) {
        throw InputError(CauseAt(RecipeText(recipe_), error));
      }
      steering_.Note(recipe_, static_cast<Service>(progress_.services[index]), drawn->traits(),
                     verdicts_);
    }
  }

  void RequireCase() { Draw(); }

 private:
  bool IsOver(double grace = 0) const { return plan_.interrupted() || plan_.overtime() >= grace; }

  std::optional<Drawn> IfSelected() const {
    if (!IsGraph(recipe_)) {
      auto solved =
          SolvedCase::IfSelected({.make = [&] { return RecipeCase(recipe_); }},
                                 targets_[0].profile.arithmetic, {&plan_.filter, 1}, targets_);
      return solved ? std::optional(Drawn{std::move(solved)}) : std::nullopt;
    }
    const Traits traits = TraitsOf(recipe_);
    const auto takes = [&](const TargetRecord& target) { return target.Takes(traits); };
    if (!plan_.filter.Matches(traits) || std::ranges::none_of(targets_, takes)) return std::nullopt;
    return Drawn{.graph = GraphCaseOf(recipe_), .of_graph = traits};
  }

  void Aim() {
    const TargetRecord& target =
        targets_[random_.Between(0, static_cast<int>(targets_.size()) - 1)];
    if (target.scope) recipe_ = target.scope->Aimed(std::move(recipe_), random_);
    recipe_ = plan_.filter.Aimed(std::move(recipe_), random_);
  }

  std::optional<Drawn> Draw() {
    for (int draws = 0; draws < kMaxDraws; ++draws) {
      if (draws > 0 && IsOver()) return std::nullopt;
      recipe_ = steering_.Next();
      if (draws >= kDrawsByChance) Aim();
      if (recipe_.values == ValuePattern::kMinus128 &&
          !WantsFullWeightRange(targets_, plan_.filter))
        recipe_.values = ValuePattern::kExtremes;
      // Every target takes invalid models, so they would crowd out what a narrow scope holds.
      const bool crowds = draws > 0 && !recipe_.invalid.empty() && plan_.filter.text().empty();
      if (std::optional<Drawn> drawn = crowds ? std::nullopt : IfSelected()) return drawn;
      steering_.Note(recipe_, Service::kUnserved);
    }
    throw InputError(fmt::format(
        "none of {} random cases is both selected by the filter and in a target's scope",
        kMaxDraws));
  }

  // Empty if it was stopped. A case that hangs when the time is up must not drop out unseen.
  std::vector<Verdict> VerdictsOn(Drawn& drawn) {
    const auto start = std::chrono::steady_clock::now();
    const auto seconds = [&] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    std::vector<Verdict> verdicts;
    try {
      for (Replayer& replayer : replayers_) verdicts.push_back(drawn.RunOn(replayer));
    } catch (const Stopped&) {
      if (plan_.interrupted() || seconds() < 4 * longest_seconds_) return {};
      throw InputError(
          fmt::format("{} had given no answer for {:.0f} s when the time was up; a shorter "
                      "--timeout makes a hang a finding",
                      targets_[verdicts.size()].info.name, seconds()));
    }
    if (std::ranges::none_of(verdicts, IsFailure, &Verdict::status))
      longest_seconds_ = std::max(longest_seconds_, seconds());
    return verdicts;
  }

  // A campaign's file does not hold the paths that a case took, so that runs again.
  bool Recall(Drawn& drawn, int index) {
    verdicts_.clear();
    if (!steering_.follows_paths() ||
        progress_.services[index] != static_cast<char>(Service::kServed))
      return true;
    verdicts_ = VerdictsOn(drawn);
    return !verdicts_.empty();
  }

  // False if it was interrupted, and then nothing has changed.
  bool RunCase(Drawn& drawn) {
    const std::vector<Verdict>& verdicts = verdicts_ = VerdictsOn(drawn);
    if (verdicts.empty()) return false;
    Results& results = progress_.results;
    bool found = false;
    if (std::ranges::any_of(verdicts, IsFailure, &Verdict::status)) {
      Results changed = results;
      for (size_t index = 0; index < replayers_.size() && !plan_.interrupted(); ++index) {
        if (!IsFailure(verdicts[index].status)) continue;
        found |= Investigate(replayers_[index], drawn, *verdicts[index].failure, changed);
      }
      if (plan_.interrupted()) return false;
      results = std::move(changed);
    }

    bool served = false, met = false, fatal = false;
    for (size_t index = 0; index < replayers_.size(); ++index) {
      const Status status = verdicts[index].status;
      TargetResults& target = results.targets[targets_[index].info.name];
      target.counts.Add(verdicts[index], drawn.traits());
      if (!targets_[index].scope && drawn.solved)
        target.uptakes[ModeName(recipe_.mode)].Add(verdicts[index], drawn.traits());
      met |= MetSituations(verdicts[index], drawn.traits());
      served |= status != Status::kUnsupported;
      fatal |= verdicts[index].failure && IsFatal(verdicts[index].failure->kind);
    }
    if (met && drawn.solved && recipe_.invalid.empty()) {
      Words& reached = results.situations[ModeName(recipe_.mode)];
      for (const std::string_view word : drawn.traits().Words()) {
        if (IsSituation(word)) reached.insert(std::string(word));
      }
    }
    ++results.cases;
    progress_.services += static_cast<char>(fatal    ? Service::kFatal
                                            : served ? Service::kServed
                                                     : Service::kUnserved);
    plan_.advanced(found);
    for (size_t index = 0; index < verdicts.size(); ++index)
      plan_.judged(index, verdicts[index], drawn.traits());
    return true;
  }

  // Whether the failure gives a finding that is not known.
  bool Investigate(Replayer& replayer, const Drawn& drawn, const Failure& failure,
                   Results& results) {
    const std::string& target = replayer.record().info.name;
    if (results.findings.Absorb(target, recipe_, drawn.traits(), failure)) return false;
    // When the time is up, a hang is cut short at once, and the others get a second more.
    const bool slow = failure.kind == FailureKind::kTimeout;
    std::optional<Shrunk> shrunk = Shrunk{recipe_, failure};
    try {
      shrunk =
          Shrink(replayer, recipe_, failure,
                 {.stop = [&] { return IsOver(slow ? 0 : 1); },
                  .is_known =
                      [&](const Shrunk& result) {
                        return plan_.interrupted() || plan_.is_known(MakeFinding(target, result));
                      }});
    } catch (const Stopped&) {
      // The case as it is makes a finding too.
    }
    if (!shrunk) {
      results.targets[target].Add({.unconfirmed = 1,
                                   .unconfirmed_case = RecipeText(recipe_),
                                   .unconfirmed_message = failure.message});
      return false;
    }
    Finding finding = MakeFinding(target, *shrunk);
    const bool is_new = !plan_.is_known(finding);
    try {
      if (is_new && !slow && drawn.solved) finding.matches = plan_.match(replayer, *shrunk);
    } catch (const Stopped&) {
      // It is a finding without them too.
    }
    results.findings.Add(finding);
    return is_new;
  }

  const BlockPlan& plan_;
  std::vector<Replayer>& replayers_;
  BlockProgress& progress_;
  Steering steering_;
  Random random_;
  std::vector<TargetRecord> targets_;
  double longest_seconds_ = 0;     // of a case that did not fail
  Recipe recipe_;                  // of the case under way
  std::vector<Verdict> verdicts_;  // likewise
};

}  // namespace

void TargetResults::Add(const TargetResults& other) {
  counts.Add(other.counts);
  if (other.unconfirmed > 0 && (unconfirmed == 0 || other.unconfirmed_case < unconfirmed_case)) {
    unconfirmed_case = other.unconfirmed_case;
    unconfirmed_message = other.unconfirmed_message;
  }
  unconfirmed += other.unconfirmed;
  for (const auto& [mode, uptake] : other.uptakes) {
    uptakes[mode].taken += uptake.taken;
    uptakes[mode].declined += uptake.declined;
    uptakes[mode].runs |= uptake.runs;
  }
}

void Results::Add(const Results& other) {
  cases += other.cases;
  for (const auto& [name, results] : other.targets) targets[name].Add(results);
  for (const auto& [mode, reached] : other.situations) {
    situations[mode].insert(reached.begin(), reached.end());
  }
  for (const auto& [key, finding] : other.findings.variants()) findings.Add(finding);
}

void RunBlock(const BlockPlan& plan, std::vector<Replayer>& replayers, BlockProgress& progress) {
  BlockRunner(plan, replayers, progress).Run();
}

void RequireCases(const BlockPlan& plan, std::vector<Replayer>& replayers) {
  BlockProgress none;
  BlockRunner(plan, replayers, none).RequireCase();
}

}  // namespace lockstep::fuzz
