#include "fuzz/campaign/campaign_text.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/words.h"
#include "conformance/report/terminal.h"

namespace lockstep::fuzz {
namespace {

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string CaseLines(const std::string& recipe, const std::string& message) {
  return fmt::format("  case:   {}\n          {}\n", Printable(recipe), Indented(message));
}

std::string FindingLines(const Campaign& campaign, const Finding& finding,
                         const std::string& program, const std::string& folder) {
  const Report replay = {.replay_arguments = campaign.replay_arguments,
                         .targets = {TargetRecord({.name = finding.target})}};
  std::string text =
      fmt::format("FINDING {} ({})\n", Headline(finding), Counted(finding.failures, "case"));
  text += CaseLines(finding.recipe, finding.message);
  if (!finding.matches.empty())
    text += fmt::format("  cause:  {}\n", Indented(MatchesText(finding.matches)));
  if (!folder.empty()) text += fmt::format("  folder: {}\n", Printable(folder));
  return text + fmt::format("  replay: {}\n\n", ReplayCommand(replay, program, 0, finding.recipe));
}

std::string TargetLines(const TargetFingerprint& target, const TargetResults& results,
                        int64_t cases) {
  std::vector<std::string> counts;
  for (int status = 0; status < kStatusCount; ++status) {
    if (results.by_status[status] == 0) continue;
    counts.push_back(fmt::format("{} {}", results.by_status[status], kStatusNames[status]));
  }
  std::string text = fmt::format("{}, profile {}: {}\n", Printable(target.name),
                                 Printable(target.profile), Join(counts, ", "));
  if (2 * results[Status::kUnsupported] > cases) {
    text += "  it took fewer than half of the cases: --filter would save time\n";
  }
  if (results.unconfirmed == 0) return text;
  return text +
         fmt::format("  {} did not recur in a fresh worker: suspect an earlier case, or chance\n",
                     Counted(results.unconfirmed, "failure")) +
         CaseLines(results.unconfirmed_case, results.unconfirmed_message);
}

}  // namespace

std::string Headline(const Finding& finding) {
  const std::string what = finding.bug.off_by_one ? "off by one"
                           : IsNumeric(finding.bug.kind)
                               ? fmt::format("wrong {}", FailureKindName(finding.bug.kind))
                               : std::string(FailureKindName(finding.bug.kind));
  return Printable(fmt::format("{}: {}: {}", finding.target, TriggerText(finding), what));
}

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

std::string CampaignText(const Campaign& campaign, const std::string& program,
                         const std::function<std::string(const Finding&)>& folder_of) {
  const Results& results = campaign.results;
  std::string text = fmt::format("Campaign with seed {}", campaign.plan.seed);
  if (!campaign.plan.filter.empty())
    text += fmt::format(", filter '{}'", Printable(campaign.plan.filter));
  if (campaign.shard.count > 1) text += ", shard " + campaign.shard.Text();
  text += campaign.finished          ? "\n\n"
          : campaign.trouble.empty() ? ", interrupted\n\n"
                                     : ", stopped\n\n";
  for (const Finding& finding : results.findings.Distinct()) {
    text += FindingLines(campaign, finding, program, folder_of(finding));
  }
  for (const TargetFingerprint& target : campaign.plan.targets) {
    const auto found = results.targets.find(target.name);
    if (found != results.targets.end()) text += TargetLines(target, found->second, results.cases);
  }
  const int code = ExitCode(campaign);
  if (code == 1 && !campaign.trouble.empty())
    text += fmt::format("PARTIAL: {}\n", Printable(campaign.trouble, /*keep_newlines=*/true));
  if (code == 2)
    return text +
           fmt::format("ERROR: {}\n", Printable(UnprovenReason(campaign), /*keep_newlines=*/true));
  return text + fmt::format("{}: {}{}\n", code == 0 ? "OK" : "FAILED", ProgressText(results),
                            code == 0 ? LoosenedClause(campaign.plan.targets) : "");
}

}  // namespace lockstep::fuzz
