#include "conformance/run/follower.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/words.h"
#include "conformance/cases/select/trigger.h"
#include "conformance/report/paths.h"
#include "models/recipe/recipe_sizes.h"

namespace lockstep {
namespace {

// In units of Work. What any case costs, and what a new worker does.
constexpr int64_t kCostOfCase = 60'000, kCostOfCrash = 5'000'000;
// Of what the suite cost. Labels tell less than a trace, so there is less to follow.
constexpr double kShareWithTrace = 0.8, kShareWithLabels = 0.4, kShareOfProbes = 0.2;
// A narrow filter leaves few cases of the suite, just when the user aims at a path.
constexpr int64_t kLeastCostIfFiltered = 1000 * kCostOfCase;
constexpr size_t kProbesPerRound = 68, kOutcomesPerRound = 16, kVariationsPerRound = 48;

int64_t CostOf(const Recipe& recipe) { return kCostOfCase + Work(recipe); }

// In order. A compiler folds equal functions into one, which then has each of their names.
std::vector<Function> OnePerPlace(const std::vector<Function>& functions) {
  std::map<std::pair<CodePlace, CodePlace>, std::set<std::string>> names;
  for (const auto& [name, start, end] : functions) names[{start, end}].insert(name);
  std::vector<Function> folded;
  for (const auto& [place, all] : names)
    folded.push_back({Join(all, " or "), place.first, place.second});
  return folded;
}

// The functions of one target, with the cases that ran each in one mode.
class FunctionCounts {
 public:
  FunctionCounts(const std::vector<Function>& functions, const PathMap& map, size_t target)
      : functions_(functions), all_{map.all().cases, map.all().failures} {
    for (const auto& [key, path] : map.paths()) {
      if (key.target != target || key.kind != PathKey::Kind::kBlock) continue;
      const auto block = static_cast<CodePlace>(key.id);
      if (const Function* function = At(block)) {
        Entry& entry = entries_[function->name];
        if (std::pair(path.cases, entry.block) > std::pair(entry.tally.cases, block))
          entry = {block, {path.cases, path.failures}};
      }
    }
  }

  const Function* At(CodePlace block) const {
    const auto after = std::ranges::lower_bound(functions_, block, {}, &Function::start);
    return after != functions_.begin() && block <= after[-1].end ? &after[-1] : nullptr;
  }

  void AddTo(FunctionTally& tally) const {
    for (const auto& [name, entry] : entries_) tally.cases[name] += entry.tally.cases;
  }

  void Blame(const CodeTrace& trace, Failure& failure) const {
    double highest = 0;
    for (const auto& [name, entry] : entries_) {
      const double blame = BlameOf(entry.tally, all_);
      if (blame <= highest || std::ranges::count(trace.blocks, entry.block) == 0) continue;
      highest = blame;
      failure.function = name, failure.block = entry.block;
    }
  }

 private:
  // The block that most cases ran stands for its function.
  struct Entry {
    CodePlace block = 0;
    PathTally tally;
  };

  const std::vector<Function>& functions_;
  const PathTally all_;
  std::map<std::string, Entry> entries_;
};

}  // namespace

Follower::Follower(uint64_t seed, Shard shard, const Selection& filter, TargetPool& pool)
    : shard_(shard),
      is_filtered_(!filter.text().empty()),
      pool_(pool),
      other_blocks_(pool.records().size()) {
  const bool with_minus128 = WantsFullWeightRange(pool.records(), filter);
  const auto admits = [&filter, &pool, with_minus128](const Recipe& recipe) {
    const Traits traits = TraitsOf(recipe);
    const auto takes = [&](const TargetRecord& target) { return target.Takes(traits); };
    return (with_minus128 || recipe.values != ValuePattern::kMinus128) && filter.Matches(traits) &&
           std::ranges::any_of(pool.records(), takes);
  };
  for (const ModeInfo& info : kModes)
    modes_.emplace_back(Random(seed).Fork("follow").Fork(ModeName(info.mode)), admits,
                        is_filtered_);
}

void Follower::Observe(const CaseResults& results) {
  if (!results.mode || std::ranges::none_of(results.verdicts, TellsPath)) return;
  was_told_ = true;
  const std::optional<Recipe> recipe = CanonicalRecipe(results.name);
  if (!recipe || !Owns(*results.mode) || !IsExplored(*recipe)) return;
  NoteBlocks(results);
  FollowedMode& mode = modes_[*results.mode];
  const std::scoped_lock lock(mode.mutex);
  mode.explorer.Note({*recipe}, results.verdicts);
  mode.cost_of_suite += CostOf(*recipe);
  mode.is_traced |=
      std::ranges::any_of(results.verdicts, [](const Verdict& one) { return !!one.trace; });
}

bool Follower::Wants(const std::string& recipe) const {
  if (!was_told_) return false;
  const std::optional<Recipe> parsed = CanonicalRecipe(recipe);
  return parsed && IsExplored(*parsed) && Owns(parsed->mode);
}

void Follower::NoteBlocks(const CaseResults& results) {
  const std::scoped_lock lock(mutex_);
  for (size_t target = 0; target < results.verdicts.size(); ++target) {
    if (const auto& trace = results.verdicts[target].trace)
      other_blocks_[target].insert(trace->other_blocks.begin(), trace->other_blocks.end());
  }
}

void Follower::ProposeFor(FollowedMode& mode, std::vector<Proposal>& proposals) {
  if (mode.cost_of_suite == 0) return;
  const int64_t cost = std::max(mode.cost_of_suite, is_filtered_ ? kLeastCostIfFiltered : 0);
  const auto share = [&](double part) {
    return static_cast<int64_t>(part * static_cast<double>(cost));
  };
  const int64_t budget = share(mode.is_traced ? kShareWithTrace : kShareWithLabels);
  const auto add = [&](Proposal& proposal) {
    if (mode.spent >= budget) return;
    mode.spent += CostOf(proposal.recipe);
    proposals.push_back(std::move(proposal));
  };
  const size_t before = proposals.size();
  for (; proposals.size() < before + kProbesPerRound && mode.probes < kRealSizes &&
         mode.spent_on_probes < share(kShareOfProbes);
       ++mode.probes) {
    // Each round through the widths takes the large ones less readily.
    if (auto probe =
            mode.explorer.Probe(mode.probes, share(kShareOfProbes) / (20 + mode.probes / 2))) {
      mode.spent_on_probes += CostOf(probe->recipe);
      add(*probe);
    }
  }
  if (mode.spent >= budget) return;
  for (Proposal& one : mode.explorer.NewOutcomes(kOutcomesPerRound, budget / 10)) add(one);
  for (Proposal& one : mode.explorer.Variations(kVariationsPerRound, budget / 30)) add(one);
}

std::vector<Proposal> Follower::Propose() {
  std::vector<std::vector<Proposal>> by_mode(modes_.size());
  ForEachInParallel(std::ssize(modes_), pool_.jobs(), [&](int, int64_t mode) {
    FollowedMode& followed = modes_[mode];
    // Paths that yield no case use up their tries, and so make way for others.
    for (int tries = 0; tries < 8 && by_mode[mode].empty() && !followed.has_hung; ++tries)
      ProposeFor(followed, by_mode[mode]);
    return true;
  });
  std::vector<Proposal> proposals;
  for (std::vector<Proposal>& some : by_mode)
    std::ranges::move(some, std::back_inserter(proposals));
  return proposals;
}

void Follower::Note(const Proposal& proposal, const CaseResults& results) {
  FollowedMode& mode = modes_[proposal.recipe.mode];
  NoteBlocks(results);
  mode.explorer.Note(proposal, results.verdicts);
  for (const Verdict& verdict : results.verdicts) {
    if (verdict.status == Status::kCrash) mode.spent += kCostOfCrash;
    mode.has_hung |= verdict.status == Status::kTimeout;
  }
}

void Follower::NameFunctions(Report& report) {
  report.functions.resize(other_blocks_.size());
  for (size_t target = 0; target < other_blocks_.size(); ++target) {
    std::set<CodePlace>& blocks = other_blocks_[target];
    for (const FollowedMode& mode : modes_) {
      for (const auto& [key, path] : mode.explorer.map().paths()) {
        if (key.target == target && key.kind == PathKey::Kind::kBlock)
          blocks.insert(static_cast<CodePlace>(key.id));
      }
    }
    if (blocks.empty()) continue;
    const std::vector<Function> functions =
        OnePerPlace(pool_.Get(0, target).Functions({blocks.begin(), blocks.end()}));
    std::vector<FunctionCounts> counts;
    FunctionTally tally;
    for (const FollowedMode& mode : modes_)
      counts.emplace_back(functions, mode.explorer.map(), target).AddTo(tally);
    for (const CodePlace block : blocks) {
      if (const Function* function = counts[0].At(block)) tally.cases.try_emplace(function->name);
    }
    for (const Function& function : functions) tally.never_ran.insert(function.name);
    report.functions[target].Add(tally);

    for (CaseResults& results : report.cases) {
      Verdict& verdict = results.verdicts[target];
      if (!verdict.trace || !verdict.failure) continue;
      Failure failure = *verdict.failure;
      counts[*results.mode].Blame(*verdict.trace, failure);
      verdict.failure = std::make_shared<Failure>(std::move(failure));
    }
  }
}

}  // namespace lockstep
