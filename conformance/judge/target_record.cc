#include "conformance/judge/target_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/digest.h"
#include "base/error.h"
#include "base/redaction.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/judge/profile_file.h"

namespace lockstep {
namespace {

// A file of that name comes first.
std::string WaiverFile(const std::string& name, const std::string& share) {
  const std::string shipped = fmt::format("{}/waivers/{}.toml", share, Folded(name));
  std::error_code ignored;
  const bool is_shipped =
      !std::filesystem::is_regular_file(name, ignored) && std::filesystem::exists(shipped, ignored);
  return is_shipped ? shipped : name;
}

std::vector<Waiver> WaiversFor(const TargetInfo& info, const std::vector<std::string>& given,
                               const std::string& share) {
  std::vector<std::string> files = given;
  const bool none = std::erase_if(files, [](const auto& file) { return Folded(file) == "none"; });
  for (std::string& file : files) file = WaiverFile(file, share);
  if (!none && !info.waivers.empty() && std::ranges::count(files, info.waivers) == 0)
    files.push_back(info.waivers);
  const std::string build_of = info.capabilities().build_of;
  std::vector<std::string_view> names = Split(build_of, " ");
  names.insert(names.begin(), info.typed_name());
  std::vector<Waiver> waivers;
  for (const std::string& file : files) {
    for (Waiver& waiver : LoadWaivers(file)) {
      if (!waiver.AppliesTo(names)) continue;
      while (std::ranges::count(waivers, waiver.id, &Waiver::id) > 0)
        waiver.id += " of " + std::filesystem::path(file).filename().string();
      for (std::string& name : waiver.targets)
        name = name.starts_with('!') ? '!' + RedactedName(name.substr(1)) : RedactedName(name);
      waivers.push_back(std::move(waiver));
    }
  }
  return waivers;
}

}  // namespace

TargetRecord::TargetRecord(TargetInfo about, Profile judged_by, std::vector<Waiver> excused_by)
    : info(std::move(about)), profile(std::move(judged_by)), waivers(std::move(excused_by)) {
  try {
    if (info.scope) scope = Selection(*info.scope);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the scope of {}: {}", info.name, error.what()));
  }
}

TargetRecord TargetRecord::Load(const TargetInfo& info, const Terms& terms,
                                const std::string& share) {
  TargetRecord record = {info,
                         LoadProfile(terms.profile.empty() ? info.profile : terms.profile, share),
                         WaiversFor(info, terms.waivers, share)};
  record.other_profiles = BuiltInProfiles(share);
  std::erase(record.other_profiles, record.profile);
  return record;
}

bool TargetRecord::Takes(const Traits& traits) const {
  if (traits.Has(kGraphTrait))
    return TakesGraphs() && (!scope || scope->Matches(traits, kGraphTrait));
  // A port or an adapter may be older than such an operator, and then would mistake it for another.
  std::string_view to_name;
  for (const OperatorRow& op : kOperators) {
    if (!op.on_request() || !traits.Has(op.name)) continue;
    if (!Knows(op)) return false;
    to_name = op.name;
  }
  // An invalid model has no sizes to hold against a scope, and must not crash any target.
  return !scope || traits.Has("invalid") || scope->Matches(traits, to_name);
}

bool TargetRecord::Waive(const Traits& traits, Verdict& verdict) const {
  for (const Waiver& waiver : waivers) {
    if (!waiver.Covers(traits, *verdict.failure)) continue;
    verdict.status = Status::kWaived;
    verdict.note = waiver.id;
    return true;
  }
  return false;
}

std::string RedactedName(const std::string& name) {
  if (!Folded(name).starts_with(kExecPrefix)) return name;
  return RedactedCommand(name).text();
}

TargetFingerprint TargetFingerprint::Of(const TargetRecord& record) {
  const std::string terms =
      ProfileText(record.profile) + WaiversText(record.waivers) + record.info.scope.value_or("");
  TargetFingerprint fingerprint = {record.info.name, record.profile.name,
                                   Sha256(terms).substr(0, 16), record.info.identity,
                                   !Loosenings(record.profile).empty()};
  fingerprint.identity.erase("cpu");
  return fingerprint;
}

std::vector<TargetFingerprint> Fingerprints(std::span<const TargetRecord> targets) {
  std::vector<TargetFingerprint> fingerprints;
  for (const TargetRecord& target : targets) fingerprints.push_back(TargetFingerprint::Of(target));
  return fingerprints;
}

std::string LoosenedClause(const std::vector<TargetFingerprint>& targets) {
  std::set<std::string> names;
  for (const TargetFingerprint& target : targets) {
    if (target.is_loosened) names.insert(Printable(target.profile));
  }
  return names.empty() ? "" : fmt::format(", on a loosened profile ({})", Join(names, ", "));
}

std::string Difference(const std::vector<TargetFingerprint>& left,
                       const std::vector<TargetFingerprint>& right) {
  if (!std::ranges::equal(left, right, {}, &TargetFingerprint::name, &TargetFingerprint::name))
    return "other targets";
  for (size_t index = 0; index < left.size(); ++index) {
    const TargetFingerprint &one = left[index], &other = right[index];
    if (Capabilities::In(one.identity).vector_bits != Capabilities::In(other.identity).vector_bits)
      return "other lengths of vectors for " + one.name;
    if (one.identity != other.identity) return "another build of " + one.name;
    if (one.terms != other.terms) return "another profile, scope or waivers for " + one.name;
  }
  return "";
}

bool WantsFullWeightRange(std::span<const TargetRecord> targets, const Selection& filter) {
  const auto demands = [](const TargetRecord& target) { return target.profile.full_weight_range; };
  return std::ranges::all_of(targets, demands) || filter.NamesMinus128();
}

}  // namespace lockstep
