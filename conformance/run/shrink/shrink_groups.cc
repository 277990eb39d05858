#include "conformance/run/shrink/shrink_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "conformance/judge/graph_account.h"
#include "conformance/report/groups.h"
#include "conformance/run/check.h"
#include "conformance/run/shrink/cause.h"
#include "conformance/run/shrink/failure_folder.h"

namespace lockstep {
namespace {

// Each takes a bounded number of tries and a bounded effort, so these bound the whole.
constexpr size_t kMaxShrunkPerTarget = 128;
constexpr int kMaxRegroupings = 5;

// For a target's group of that rank, from 1. A race scatters its failures over many groups, so the
// later ones get less, and all together 30 times as much as the first.
double EffortFor(size_t rank) {
  return kEffortOfShrinking * std::min(1.0, 8.0 / static_cast<double>(rank));
}

class Regrouper {
 public:
  Regrouper(const std::vector<CaseSource>& sources, TargetPool& pool, Suspects& suspects,
            Report& report)
      : sources_(sources),
        pool_(pool),
        suspects_(suspects),
        report_(report),
        groups_(report.groups),
        grouper_(report),
        shrunk_(report.targets.size()) {}

  void Run() {
    groups_ = grouper_.GroupAll();
    NotePreciseHeadings();
    for (int round = 1; causes_.size() < groups_.size(); ++round) {
      const size_t first = causes_.size();
      FindCauses(first);
      std::vector<std::vector<size_t>> strays(report_.targets.size());
      for (size_t index = first; index < groups_.size(); ++index) {
        const size_t target = groups_[index].target;
        if (round < kMaxRegroupings && shrunk_[target] < kMaxShrunkPerTarget)
          TakeStrays(index, strays[target]);
        Reword(index);
      }
      // Joining changes a heading, which may then hold another group.
      for (size_t index = 0; index < groups_.size();) index = JoinEarlier(index) ? 0 : index + 1;
      for (size_t target = 0; target < strays.size(); ++target) {
        for (FailureGroup& group : grouper_.Group(target, strays[target]))
          groups_.push_back(std::move(group));
      }
    }
  }

  void WriteFolders(const std::string& out) {
    ForEach(0, [&](int job, size_t index) {
      FailureGroup& group = groups_[index];
      if (group.confirmation != Confirmation::kConfirmed) return;
      const size_t rank = std::ranges::count(std::span(groups_).first(index + 1), group.target,
                                             &FailureGroup::target);
      const CaseResults& example = report_.cases[group.example];
      const std::optional<Shrunk>& shrunk = causes_[index].shrunk;
      const Verdict& verdict =
          example.is_graph() ? causes_[index].diagnosis : example.verdicts[group.target];
      if (verdict.graph && verdict.graph->reduced) {
        const TargetRecord& record = pool_.records()[group.target];
        const std::string name = shrunk ? group.shrunk_case : example.name;
        const std::string dir = out + '/' + GraphFolderName(record.info.name, name, group.kind);
        WriteReducedGraph(dir, record, name, *verdict.graph->reduced, verdict.graph->lines);
        if (shrunk) return void(group.folder = dir);
        group.shrunk_case = dir;
        group.shrunk_message = verdict.graph->lines.back();
        return;
      }
      if (example.is_graph() && !(verdict.graph && verdict.graph->culprit)) return;
      const bool has_recipe = shrunk && !IsGraph(shrunk->recipe);
      Case smallest = has_recipe           ? RecipeCase(shrunk->recipe)
                      : example.is_graph() ? *verdict.graph->culprit
                                           : sources_[example.position].Make();
      if (smallest.name.empty()) smallest.name = example.name;
      Replayer replayer(pool_.records()[group.target], pool_.Get(job, group.target));
      const std::string dir = fmt::format(
          "{}/{}", out,
          FolderName(replayer.record().info.name, smallest.name,
                     example.is_graph() ? ModeOf(smallest.model) : example.mode, group.kind));
      const std::string message =
          WriteFailureFolder(dir, replayer, smallest,
                             has_recipe ? shrunk->failure : *verdict.failure, EffortFor(rank));
      if (!shrunk) group.shrunk_case = dir, group.shrunk_message = message;
    });
  }

 private:
  void ForEach(size_t first, const std::function<void(int job, size_t index)>& work) {
    ForEachInParallel(static_cast<int64_t>(groups_.size() - first), pool_.jobs(),
                      [&](int job, int64_t item) {
                        try {
                          work(job, first + item);
                        } catch (const InputError& error) {
                          // The failure is known, and the other groups may yet be shrunk.
                          if (pool_.stop()) throw;
                          Say(fmt::format("lockstep: {}", error.what()));
                        }
                        return true;
                      });
  }

  // The kinds of failure under one heading count together.
  void NotePreciseHeadings() {
    std::map<std::pair<size_t, std::string>, int64_t> failures;
    for (const FailureGroup& group : groups_)
      failures[{group.target, group.selection}] += std::ssize(group.cases);
    for (const FailureGroup& group : groups_) {
      const int64_t failing = failures[{group.target, group.selection}];
      if (failing >= 8 && failing >= 2 * group.passing)
        precise_.emplace(group.target, group.selection);
    }
  }

  void FindCauses(size_t first) {
    causes_.resize(groups_.size());
    std::vector<size_t> ranks;
    for (const FailureGroup& group : std::span(groups_).subspan(first))
      ranks.push_back(++shrunk_[group.target]);
    ForEach(first, [&](int job, size_t index) {
      FailureGroup& group = groups_[index];
      ConfirmExample(sources_, pool_, job, report_, group);
      const size_t rank = ranks[index - first];
      if (group.confirmation != Confirmation::kConfirmed || rank > kMaxShrunkPerTarget) return;
      Replayer replayer(pool_.records()[group.target], pool_.Get(job, group.target));
      const CauseSearch search = {sources_, report_, suspects_, job, replayer, EffortFor(rank)};
      const CaseResults& example = report_.cases[group.example];
      if (example.is_graph()) return void(causes_[index] = FindCauseInGraph(search, group));
      std::vector<Selection> elsewhere;
      for (const auto& [target, heading] : precise_) {
        // A situation comes and goes with the values, so it sets no bug apart.
        if (target == group.target && !IsSituation(heading)) elsewhere.emplace_back(heading);
      }
      causes_[index] = FindCause(search, group, sources_[example.position].Make(),
                                 *example.verdicts[group.target].failure, std::move(elsewhere),
                                 precise_.contains({group.target, group.selection}));
    });
  }

  void TakeStrays(size_t index, std::vector<size_t>& strays) {
    const std::set own(causes_[index].strays.begin(), causes_[index].strays.end());
    std::erase_if(groups_[index].cases, [&](size_t member) { return own.contains(member); });
    strays.insert(strays.end(), own.begin(), own.end());
  }

  void Reword(size_t index) {
    if (causes_[index].shrunk) grouper_.Reword(groups_[index], causes_[index].shrunk->recipe);
  }

  bool JoinEarlier(size_t index) {
    for (size_t earlier = 0; earlier < index; ++earlier) {
      const Suspected one = {groups_[earlier], causes_[earlier]},
                      other = {groups_[index], causes_[index]};
      const bool takes_over = Encloses(report_, other, one) && !Encloses(report_, one, other);
      if (!takes_over && !Encloses(report_, one, other) && !HaveOneCause(one, other)) continue;
      if (takes_over) {
        std::swap(groups_[earlier], groups_[index]);
        std::swap(causes_[earlier], causes_[index]);
      }
      Absorb(groups_[earlier], groups_[index]);
      groups_.erase(groups_.begin() + static_cast<int64_t>(index));
      causes_.erase(causes_.begin() + static_cast<int64_t>(index));
      Reword(earlier);
      return true;
    }
    return false;
  }

  const std::vector<CaseSource>& sources_;
  TargetPool& pool_;
  Suspects& suspects_;
  const Report& report_;
  std::vector<FailureGroup>& groups_;
  Grouper grouper_;
  std::vector<Cause> causes_;   // of the groups so far
  std::vector<size_t> shrunk_;  // by target
  // By target, the headings under which most cases fail.
  std::set<std::pair<size_t, std::string>> precise_;
};

}  // namespace

void GroupByCause(const std::vector<CaseSource>& sources, TargetPool& pool, Suspects& suspects,
                  const std::string& out, Report& report) {
  Regrouper regrouper(sources, pool, suspects, report);
  regrouper.Run();
  if (!out.empty()) regrouper.WriteFolders(out);
}

}  // namespace lockstep
