#include "fuzz/campaign/campaign.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/error.h"
#include "conformance/run/shrink/failure_folder.h"

namespace lockstep::fuzz {

Results Position::Total() const {
  Results total = settled;
  for (const auto& [block, progress] : open) total.Add(progress.results);
  return total;
}

std::string Difference(const Plan& left, const Plan& right) {
  if (left.version != right.version) return "another version of Lockstep";
  if (left.seed != right.seed) return "another seed";
  if (left.filter != right.filter) return "another filter";
  return Difference(left.targets, right.targets);
}

Campaign MergeCampaigns(const std::vector<FromFile<Campaign>>& shards) {
  const Campaign& first =
      RequireOneWholeRun(shards, [](const Campaign& left, const Campaign& right) {
        return left.quota != right.quota ? "another --cases or --time"
                                         : Difference(left.plan, right.plan);
      });
  Campaign merged = {.plan = first.plan,
                     .quota = first.quota,
                     .replay_arguments = first.replay_arguments,
                     .finished = true};
  for (const auto& [path, shard] : shards) {
    if (!shard.finished) {
      throw InputError(fmt::format("{}: shard {} has not finished; run it again to resume it", path,
                                   shard.shard.Text()));
    }
    merged.results.Add(shard.results);
    merged.trouble = std::max(merged.trouble, shard.trouble);
  }
  return merged;
}

std::string UnprovenReason(const Campaign& campaign) {
  if (!campaign.trouble.empty()) return campaign.trouble;
  if (!campaign.finished) return "the campaign was interrupted; the same command resumes it";
  const int64_t first_case = int64_t{campaign.shard.index - 1} * kBlockCases;
  if (campaign.quota.cases > 0 && first_case >= campaign.quota.cases) return "";
  for (const TargetFingerprint& target : campaign.plan.targets) {
    const auto results = campaign.results.targets.find(target.name);
    if (results == campaign.results.targets.end() || results->second.counts.evidence == 0) {
      return fmt::format("nothing was checked: {} passed no valid case that has output values",
                         target.name);
    }
    for (const auto& [mode, uptake] : results->second.uptakes) {
      // A campaign varies the cases that it has seen, so they come in runs.
      if (uptake.IsPoor(/*least=*/32))
        return uptake.Complaint(target.name, mode) + ". `check` prints the scope to declare";
    }
  }
  return "";
}

int ExitCode(const Campaign& campaign) {
  const bool failed = std::ranges::any_of(
      campaign.results.targets, [](const auto& entry) { return entry.second.unconfirmed > 0; });
  if (failed || !campaign.results.findings.variants().empty()) return 1;
  return UnprovenReason(campaign).empty() ? 0 : 2;
}

std::string FolderName(const Finding& finding) {
  if (IsOfGraph(finding.bug))
    return GraphFolderName(finding.target, finding.recipe, finding.bug.kind);
  return FolderName(finding.target, finding.recipe, finding.bug.mode, finding.bug.kind);
}

std::string StateFileName(const Plan& plan) {
  std::string text = fmt::format("{}\n{}", plan.seed, plan.filter);
  for (const TargetFingerprint& target : plan.targets)
    text += '\n' + target.name + '\n' + target.terms;
  return fmt::format("campaign-{}.json", Sha256(text).substr(0, 8));
}

bool IsStateFileName(std::string_view name) {
  return name.starts_with("campaign-") && name.ends_with(".json");
}

}  // namespace lockstep::fuzz
