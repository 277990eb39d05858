#include "fuzz/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "conformance/run/check.h"
#include "conformance/version.h"
#include "models/error.h"
#include "models/words.h"

namespace lockstep::fuzz {
namespace {

Plan PlanOf(const Report& report) {
  Plan plan = {kVersion, report.seed, report.filter};
  for (const auto& [info, profile, waivers] : report.targets) {
    plan.targets.push_back(
        CampaignTarget::Of({.info = info, .profile = profile, .waivers = waivers}));
  }
  return plan;
}

std::string Mismatch(const Report& left, const Report& right) {
  if (left.suite != right.suite) return "another suite";
  if (std::string other = Difference(PlanOf(left), PlanOf(right)); !other.empty()) return other;
  return left.listed_cases != right.listed_cases || left.paths != right.paths ? "other cases" : "";
}

std::string Mismatch(const Campaign& left, const Campaign& right) {
  return left.limits != right.limits ? "another --cases or --time"
                                     : Difference(left.plan, right.plan);
}

// Returns shard 1, so that nothing depends on the order of the files.
template <typename T>
const T& RequireOneWholeRun(const std::vector<FromFile<T>>& shards) {
  const auto& [first_path, first] = shards.front();
  std::map<int, const FromFile<T>*> by_index;
  for (const FromFile<T>& file : shards) {
    const Shard shard = file.content.shard;
    const std::string other = shard.count != first.shard.count ? "another number of shards"
                                                               : Mismatch(first, file.content);
    if (!other.empty()) {
      throw InputError(
          fmt::format("{} does not go with {}: it has {}", file.path, first_path, other));
    }
    if (const auto [earlier, is_new] = by_index.emplace(shard.index, &file); !is_new) {
      throw InputError(fmt::format("{} and {} are both shard {}", earlier->second->path, file.path,
                                   shard.Text()));
    }
  }
  std::vector<std::string> missing;
  for (int index = 1; index <= first.shard.count && missing.size() <= 10; ++index) {
    if (by_index.contains(index)) continue;
    missing.push_back(missing.size() < 10 ? Shard{index, first.shard.count}.Text() : "and more");
  }
  if (!missing.empty()) throw InputError("missing shards: " + Join(missing, ", "));
  return by_index[1]->content;
}

}  // namespace

Report MergeReports(const std::vector<FromFile<Report>>& shards, const Baseline* baseline) {
  Report merged = RequireOneWholeRun(shards);
  merged.shard = {};
  merged.cases.clear();
  merged.groups.clear();
  std::map<std::string_view, const std::string*> paths_by_case;
  for (const auto& [path, shard] : shards) {
    for (const CaseResults& results : shard.cases) {
      if (const auto [earlier, is_new] = paths_by_case.emplace(results.name, &path); !is_new) {
        throw InputError(fmt::format("{} does not go with {}: both have the case '{}'", path,
                                     *earlier->second, results.name));
      }
      merged.cases.push_back(results);
    }
    merged.stopped_early |= shard.stopped_early;
  }
  std::ranges::sort(merged.cases, {}, &CaseResults::position);
  // Each shard has run every case before its own first failure, and so before the first of all.
  const auto failed = std::ranges::find_if(
      merged.cases, [&](const CaseResults& results) { return Failed(results, baseline); });
  if (merged.stopped_early && failed != merged.cases.end()) {
    merged.cases.erase(failed + 1, merged.cases.end());
  } else if (merged.filter.empty() && std::ssize(merged.cases) != merged.listed_cases) {
    throw InputError(fmt::format("the shards hold {} of the run's {} cases", merged.cases.size(),
                                 merged.listed_cases));
  }
  return merged;
}

Campaign MergeCampaigns(const std::vector<FromFile<Campaign>>& shards) {
  const Campaign& first = RequireOneWholeRun(shards);
  Campaign merged = {.plan = first.plan,
                     .limits = first.limits,
                     .replay_arguments = first.replay_arguments,
                     .finished = true};
  for (const auto& [path, shard] : shards) {
    if (!shard.finished) {
      throw InputError(fmt::format("{}: shard {} has not finished; run it again to resume it", path,
                                   shard.shard.Text()));
    }
    merged.results.Add(shard.results);
  }
  return merged;
}

void AdoptExamples(const std::vector<FromFile<Report>>& shards, Report& merged) {
  std::map<std::pair<size_t, int64_t>, const FailureGroup*> tried;  // by target and position
  for (const auto& [path, shard] : shards) {
    for (const FailureGroup& group : shard.groups) {
      tried[{group.target, shard.cases[group.example].position}] = &group;
    }
  }
  for (FailureGroup& group : merged.groups) {
    for (const size_t index : group.cases) {
      const auto found = tried.find({group.target, merged.cases[index].position});
      if (found == tried.end()) continue;
      const FailureGroup& known = *found->second;
      group.confirmation = known.confirmation;
      if (known.confirmation != Confirmation::kConfirmed) continue;
      group.example = index;
      group.shrunk_case = known.shrunk_case;
      group.shrunk_message = known.shrunk_message;
      break;
    }
  }
}

}  // namespace lockstep::fuzz
