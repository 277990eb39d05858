#include "fuzz/campaign/campaign_report.h"

#include <fmt/core.h>

#include "conformance/judge/evidence.h"
#include "conformance/judge/tally.h"

namespace lockstep::fuzz {
namespace {

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void AddFailure(Report& report, const std::string& recipe, Failure failure, FailureGroup group) {
  group.kind = failure.kind;
  group.cases = {group.example = report.cases.size()};
  std::vector verdicts(report.targets.size(),
                       Verdict{.status = Status::kUnsupported, .note = kNotRun});
  verdicts[group.target] = FailedVerdict(std::move(failure));
  const Recipe parsed = ParseRecipe(recipe);
  report.cases.push_back({.name = recipe,
                          .mode = parsed.invalid.empty() && !IsGraph(parsed)
                                      ? std::optional(parsed.mode)
                                      : std::nullopt,
                          .traits = IsGraph(parsed) ? TraitsOf(parsed) : Traits(),
                          .verdicts = std::move(verdicts)});
  report.groups.push_back(std::move(group));
}

}  // namespace

std::string ProgressText(const Results& results) {
  int reached = 0, required = 0;
  for (const ModeInfo& info : kModes) {
    const auto seen = results.situations.find(ModeName(info.mode));
    if (seen == results.situations.end()) continue;
    for (const std::string& name : RequiredSituations(info.mode).Names()) {
      ++required;
      reached += seen->second.contains(name);
    }
  }
  return fmt::format("{}, {} of {} situations, {}", Counted(results.cases, "case"), reached,
                     required, Counted(std::ssize(results.findings.Distinct()), "finding"));
}

Report CampaignReport(const Campaign& campaign, const std::map<std::string, std::string>& folders) {
  const Plan& plan = campaign.plan;
  Report report = {.seed = plan.seed,
                   .filter = plan.filter,
                   .shard = campaign.shard,
                   .unfinished = campaign.trouble,
                   .unproven = UnprovenReason(campaign),
                   .replay_arguments = campaign.replay_arguments,
                   .campaign = {{.tally = ProgressText(campaign.results),
                                 .loosened = LoosenedClause(plan.targets)}}};
  for (const TargetFingerprint& target : plan.targets)
    report.targets.push_back(
        {{.name = target.name, .identity = target.identity}, {target.profile}});

  for (const Finding& finding : campaign.results.findings.Distinct()) {
    const auto target = std::ranges::find(plan.targets, finding.target, &TargetFingerprint::name);
    const auto folder = folders.find(FolderName(finding));
    AddFailure(report, finding.recipe, {finding.bug.kind, finding.message},
               {.target = static_cast<size_t>(target - plan.targets.begin()),
                .selection = TriggerText(finding),
                .matches = finding.matches,
                .duplicates = finding.failures - 1,
                .folder = folder == folders.end() ? "" : folder->second});
  }
  for (size_t target = 0; target < plan.targets.size(); ++target) {
    const auto found = campaign.results.targets.find(plan.targets[target].name);
    const TargetResults results =
        found == campaign.results.targets.end() ? TargetResults() : found->second;
    report.campaign->counts.push_back(results.counts);
    if (results.unconfirmed == 0) continue;
    AddFailure(report, results.unconfirmed_case,
               {FailureKind::kNotRepeatable, results.unconfirmed_message},
               {.target = target,
                .confirmation = Confirmation::kNotReproduced,
                .duplicates = results.unconfirmed - 1});
  }
  return report;
}

}  // namespace lockstep::fuzz
