#include "conformance/report/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "conformance/cases/select/trigger.h"
#include "conformance/report/groups.h"

namespace lockstep {
namespace {

void AdoptExamples(const std::vector<FromFile<Report>>& shards, Report& merged) {
  std::map<std::pair<size_t, std::string_view>, const FailureGroup*> tried;  // by target and case
  for (const auto& [path, shard] : shards) {
    for (const FailureGroup& group : shard.groups) {
      tried[{group.target, shard.cases[group.example].name}] = &group;
    }
  }
  for (FailureGroup& group : merged.groups) {
    for (const size_t index : group.cases) {
      const auto found = tried.find({group.target, merged.cases[index].name});
      if (found == tried.end()) continue;
      const FailureGroup& known = *found->second;
      group.confirmation = known.confirmation;
      if (known.confirmation != Confirmation::kConfirmed) continue;
      group.example = index;
      group.shrunk_case = known.shrunk_case;
      group.shrunk_message = known.shrunk_message;
      group.matches = known.matches;
      break;
    }
  }
}

std::string Mismatch(const Report& left, const Report& right) {
  if (left.suite != right.suite) return "another suite";
  if (left.seed != right.seed) return "another seed";
  if (left.filter != right.filter) return "another filter";
  if (left.follows != right.follows) return "another choice of --no-follow";
  const std::string other = Difference(Fingerprints(left.targets), Fingerprints(right.targets));
  if (!other.empty()) return other;
  const bool has_digests = !left.listed_digest.empty() && !right.listed_digest.empty();
  const bool same = left.listed_cases == right.listed_cases && left.paths == right.paths &&
                    (!has_digests || left.listed_digest == right.listed_digest);
  return same ? "" : "other cases";
}

}  // namespace

Report MergeReports(const std::vector<FromFile<Report>>& shards, const Baseline* baseline) {
  Report merged = RequireOneWholeRun(shards, Mismatch);
  merged.shard = {};
  merged.cases.clear();
  merged.groups.clear();
  merged.functions.assign(merged.functions.size(), {});
  std::map<std::string_view, const std::string*> paths_by_case;
  for (const auto& [path, shard] : shards) {
    if (!shard.unfinished.empty()) {
      throw InputError(fmt::format("{}: shard {} has not finished: {}", path, shard.shard.Text(),
                                   shard.unfinished));
    }
    for (const CaseResults& results : shard.cases) {
      if (const auto [earlier, is_new] = paths_by_case.emplace(results.name, &path); !is_new) {
        throw InputError(fmt::format("{} does not go with {}: both have the case '{}'", path,
                                     *earlier->second, results.name));
      }
      merged.cases.push_back(results);
    }
    merged.stopped_early |= shard.stopped_early;
    merged.functions.resize(std::max(merged.functions.size(), shard.functions.size()));
    for (size_t target = 0; target < shard.functions.size(); ++target)
      merged.functions[target].Add(shard.functions[target]);
  }
  NumberFollowedCases(merged);
  // Each shard has run every case before its own first failure, and so before the first of all.
  const auto failed = std::ranges::find_if(
      merged.cases, [&](const CaseResults& results) { return Failed(results, baseline); });
  if (merged.stopped_early && failed != merged.cases.end()) {
    merged.cases.erase(failed + 1, merged.cases.end());
  } else if (const int64_t held = std::ssize(merged.cases) - merged.FollowedCount();
             merged.filter.empty() && held != merged.listed_cases) {
    throw InputError(
        fmt::format("the shards hold {} of the run's {} cases", held, merged.listed_cases));
  }
  return merged;
}

void GroupMerged(const std::vector<FromFile<Report>>& shards, Report& merged) {
  Grouper grouper(merged);
  merged.groups = grouper.GroupAll();
  AdoptExamples(shards, merged);
  std::vector<FailureGroup> joined;
  for (FailureGroup& group : merged.groups) {
    const auto same = std::ranges::find_if(
        joined, [&](const FailureGroup& earlier) { return ShowOneCause(earlier, group); });
    same == joined.end() ? joined.push_back(std::move(group)) : Absorb(*same, group);
  }
  merged.groups = std::move(joined);
  for (FailureGroup& group : merged.groups) {
    const auto recipe = CanonicalRecipe(group.shrunk_case.empty() ? merged.cases[group.example].name
                                                                  : group.shrunk_case);
    if (recipe && group.confirmation == Confirmation::kConfirmed) grouper.Reword(group, *recipe);
  }
}

}  // namespace lockstep
