#include "fuzz/campaign/block.h"

#include <fmt/core.h>

#include <algorithm>

#include "fuzz/campaign/steering.h"
#include "models/base/error.h"

namespace lockstep::fuzz {
namespace {

constexpr int kMaxDraws = 100'000;  // for one case

class BlockRunner {
 public:
  BlockRunner(const BlockPlan& plan, std::vector<Replayer>& replayers, BlockProgress& progress)
      : plan_(plan), replayers_(replayers), progress_(progress), steering_(plan.seed, plan.number) {
    for (const Replayer& replayer : replayers) targets_.push_back(replayer.record());
  }

  void Run() {
    for (int index = 0; index < plan_.cases && !Stopped(); ++index) {
      std::optional<SolvedCase> solved = Draw();
      if (!solved || (index == std::ssize(progress_.fates) && !RunCase(*solved))) return;
      steering_.Note(recipe_, static_cast<Fate>(progress_.fates[index]), solved->traits());
    }
  }

 private:
  bool Stopped() const { return plan_.interrupted() || plan_.out_of_time(); }

  std::optional<SolvedCase> Draw() {
    for (int draws = 0; draws < kMaxDraws; ++draws) {
      if (draws > 0 && Stopped()) return std::nullopt;
      recipe_ = steering_.Next();

      // Every target takes invalid models, so they would crowd out what a narrow scope holds.
      const bool crowds = draws > 0 && !recipe_.invalid.empty() && plan_.filter.text().empty();
      if (!crowds) {
        auto solved = SolvedCase::IfSelected(RecipeCase(recipe_), targets_[0].profile.arithmetic,
                                             {&plan_.filter, 1}, targets_);
        if (solved) return solved;
      }
      steering_.Note(recipe_, Fate::kUnserved);
    }
    throw InputError(fmt::format(
        "none of {} random cases is both selected by the filter and in a target's scope",
        kMaxDraws));
  }

  // False if it was interrupted, and then nothing has changed.
  bool RunCase(SolvedCase& solved) {
    std::vector<Verdict> verdicts;
    for (Replayer& replayer : replayers_) verdicts.push_back(replayer.Run(solved));
    Results& results = progress_.results;
    bool found = false;
    if (std::ranges::any_of(verdicts, IsFailure, &Verdict::status)) {
      Results changed = results;
      for (size_t index = 0; index < replayers_.size() && !plan_.interrupted(); ++index) {
        if (!IsFailure(verdicts[index].status)) continue;
        found |= Investigate(replayers_[index], solved, *verdicts[index].failure, changed);
      }
      if (plan_.interrupted()) return false;
      results = std::move(changed);
    }

    bool served = false, fatal = false;
    for (size_t index = 0; index < replayers_.size(); ++index) {
      const Status status = verdicts[index].status;
      ++results.targets[replayers_[index].record().info.name].by_status[static_cast<int>(status)];
      served |= status != Status::kUnsupported;
      fatal |= verdicts[index].failure && IsFatal(verdicts[index].failure->kind);
    }
    if (served && recipe_.invalid.empty()) {
      Words& reached = results.situations[ModeName(recipe_.mode)];
      for (const std::string_view word : solved.traits().Words()) {
        if (IsSituation(word)) reached.insert(std::string(word));
      }
    }
    ++results.cases;
    progress_.fates += static_cast<char>(fatal    ? Fate::kFatal
                                         : served ? Fate::kServed
                                                  : Fate::kUnserved);
    plan_.advanced(found);
    return true;
  }

  // Whether the failure gives a finding that is not known.
  bool Investigate(Replayer& replayer, const SolvedCase& solved, const Failure& failure,
                   Results& results) {
    const std::string& target = replayer.record().info.name;
    if (results.findings.Absorb(target, recipe_, solved.traits(), failure)) return false;
    // Only a hang is slow enough to be cut short when the time is up.
    const bool slow = failure.kind == FailureKind::kTimeout;
    const std::optional<Shrunk> shrunk =
        Shrink(replayer, recipe_, failure,
               {.stop = [&] { return slow ? Stopped() : plan_.interrupted(); },
                .is_known =
                    [&](const Shrunk& result) {
                      return plan_.interrupted() || plan_.is_known(MakeFinding(target, result));
                    }});
    if (!shrunk) {
      results.targets[target].Add({.unconfirmed = 1,
                                   .unconfirmed_case = solved.test().name,
                                   .unconfirmed_message = failure.message});
      return false;
    }
    const Finding finding = MakeFinding(target, *shrunk);
    results.findings.Add(finding);
    return !plan_.is_known(finding);
  }

  const BlockPlan& plan_;
  std::vector<Replayer>& replayers_;
  BlockProgress& progress_;
  Steering steering_;
  std::vector<TargetRecord> targets_;
  Recipe recipe_;  // of the case under way
};

}  // namespace

void TargetResults::Add(const TargetResults& other) {
  for (int status = 0; status < kStatusCount; ++status)
    by_status[status] += other.by_status[status];
  if (other.unconfirmed > 0 && (unconfirmed == 0 || other.unconfirmed_case < unconfirmed_case)) {
    unconfirmed_case = other.unconfirmed_case;
    unconfirmed_message = other.unconfirmed_message;
  }
  unconfirmed += other.unconfirmed;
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

}  // namespace lockstep::fuzz
