#include "fuzz/campaign.h"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/targets/digest.h"

namespace lockstep::fuzz {
namespace {

std::string Digest(const std::string& text, size_t digits) {
  return Sha256({reinterpret_cast<const uint8_t*>(text.data()), text.size()}).substr(0, digits);
}

}  // namespace

CampaignTarget CampaignTarget::Of(const Subject& subject) {
  const std::string terms =
      ProfileText(subject.profile) + WaiversText(subject.waivers) + subject.info.scope.value_or("");
  CampaignTarget target = {subject.info.name, subject.profile.name, Digest(terms, 16),
                           subject.info.identity};
  target.identity.erase("cpu");
  return target;
}

Results Position::Total() const {
  Results total = settled;
  for (const auto& [block, progress] : open) total.Add(progress.results);
  return total;
}

std::string Difference(const Plan& left, const Plan& right) {
  if (left.version != right.version) return "another version of Lockstep";
  if (left.seed != right.seed) return "another seed";
  if (left.filter != right.filter) return "another filter";
  if (!std::ranges::equal(left.targets, right.targets, {}, &CampaignTarget::name,
                          &CampaignTarget::name)) {
    return "other targets";
  }
  for (size_t index = 0; index < left.targets.size(); ++index) {
    const CampaignTarget &one = left.targets[index], &other = right.targets[index];
    if (one.identity != other.identity) return "another build of " + one.name;
    if (one != other) return "another profile, scope or waivers for " + one.name;
  }
  return "";
}

std::string UnprovenReason(const Campaign& campaign) {
  if (!campaign.finished) return "the campaign was interrupted; the same command resumes it";
  const int64_t first_case = int64_t{campaign.shard.index - 1} * kBlockCases;
  if (campaign.limits.cases > 0 && first_case >= campaign.limits.cases) return "";
  for (const CampaignTarget& target : campaign.plan.targets) {
    const auto results = campaign.results.targets.find(target.name);
    if (results == campaign.results.targets.end() || results->second[Status::kPass] == 0) {
      return fmt::format("nothing was checked: {} passed no valid case", target.name);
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

std::string FolderName(const std::string& target, const std::string& case_name,
                       std::optional<Mode> mode, FailureKind kind) {
  const std::string prefix =
      mode ? fmt::format("{}-{}", OpName(OpOf(*mode)), Info(*mode).name) : "invalid";
  return fmt::format("{}-{}-{}", prefix, FailureKindName(kind),
                     Digest(target + '\n' + case_name, 8));
}

std::string FolderName(const Finding& finding) {
  return FolderName(finding.target, finding.recipe, ParseRecipe(finding.recipe).mode, finding.kind);
}

std::string StateFileName(const Plan& plan) {
  std::string text = fmt::format("{}\n{}", plan.seed, plan.filter);
  for (const CampaignTarget& target : plan.targets)
    text += '\n' + target.name + '\n' + target.terms;
  return fmt::format("campaign-{}.json", Digest(text, 8));
}

bool IsStateFileName(std::string_view name) {
  return name.starts_with("campaign-") && name.ends_with(".json");
}

}  // namespace lockstep::fuzz
