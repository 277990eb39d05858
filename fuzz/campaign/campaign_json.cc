#include "fuzz/campaign/campaign_json.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "conformance/report/report_json.h"

namespace lockstep::fuzz {
namespace {

constexpr int64_t kMaxCampaignBytes = 256 << 20;

// Sums over all shards then stay within 64 bits.
constexpr int64_t kMaxCount = int64_t{1} << 44;

Json FindingJson(const Finding& finding) {
  Json json = {{"case", finding.recipe},
               {"target", finding.target},
               {"elements", finding.elements},
               {"kind", FailureKindName(finding.bug.kind)},
               {"message", finding.message},
               {"modes", finding.modes},
               {"failures", finding.failures},
               {"off_by_one", finding.bug.off_by_one},
               {"recurs", kRecurrenceNames[static_cast<int>(finding.bug.recurrence)]}};
  WriteMatches(finding.matches, json);
  return json;
}

Json ResultsJson(const Results& results) {
  Json json = {{"cases", results.cases},           {"counts", Json::object()},
               {"evidence", Json::object()},       {"unconfirmed", Json::object()},
               {"situations", results.situations}, {"variants", Json::array()}};
  for (const auto& [name, target] : results.targets) {
    for (int status = 0; status < kStatusCount; ++status) {
      json["counts"][name][std::string(kStatusNames[status])] = target.counts.by_status[status];
    }
    json["evidence"][name] = target.counts.evidence;
    for (const auto& [mode, uptake] : target.uptakes)
      json["uptake"][name][mode] = {
          {"taken", uptake.taken}, {"declined", uptake.declined}, {"runs", uptake.runs}};
    if (target.unconfirmed == 0) continue;
    json["unconfirmed"][name] = {{"failures", target.unconfirmed},
                                 {"case", target.unconfirmed_case},
                                 {"message", target.unconfirmed_message}};
  }
  for (const auto& [key, finding] : results.findings.variants()) {
    json["variants"]
        .emplace_back(FindingJson(finding))
        .update({{"family", IsOfGraph(finding.bug) ? std::string(kGraphTrait)
                                                   : KernelFamily(finding.bug.mode)},
                 {"deviation", kDeviationNames[static_cast<int>(finding.bug.deviation)]},
                 {"symptom", finding.bug.symptom},
                 {"needs", finding.bug.needs},
                 {"has", finding.bug.has},
                 {"shrunk", finding.shrunk}});
  }
  return json;
}

Json PositionJson(const Position& position) {
  Json json = {{"settled_blocks", position.settled_blocks},
               {"settled", ResultsJson(position.settled)},
               {"open", Json::array()},
               {"seconds", position.seconds},
               {"folders", position.folders}};
  for (const auto& [block, progress] : position.open) {
    json["open"]
        .emplace_back(ResultsJson(progress.results))
        .update({{"block", block}, {"fates", progress.services}});
  }
  return json;
}

int64_t Count(const Json& object, const char* key) {
  return Integer<int64_t>(object, key, 0, kMaxCount);
}

Finding ReadFinding(const Json& json) {
  const Recipe recipe = ParseRecipe(json.at("case").get<std::string>());
  BugSigns bug = {.mode = recipe.mode,
                  .kind = Choice<FailureKind>(json, "kind", kFailureKindNames),
                  .symptom = json.at("symptom"),
                  .off_by_one = json.at("off_by_one"),
                  .recurrence = Choice<Recurrence>(json, "recurs", kRecurrenceNames),
                  .needs = json.at("needs"),
                  .has = json.at("has")};
  if (json.contains("deviation"))
    bug.deviation = Choice<Deviation>(json, "deviation", kDeviationNames);
  return {.target = json.at("target"),
          .bug = std::move(bug),
          .recipe = RecipeText(recipe),
          .elements = Count(json, "elements"),
          .message = json.at("message"),
          .matches = ReadMatches(json),
          .modes = json.at("modes"),
          .failures = Count(json, "failures"),
          .shrunk = Count(json, "shrunk")};
}

Results ReadResults(const Json& json, const Plan& plan) {
  Results results = {.cases = Count(json, "cases"), .situations = json.at("situations")};
  for (const TargetFingerprint& planned : plan.targets) {
    if (!json.at("counts").contains(planned.name)) continue;
    TargetResults& target = results.targets[planned.name];
    for (int status = 0; status < kStatusCount; ++status) {
      target.counts.by_status[status] =
          Count(json["counts"][planned.name], kStatusNames[status].data());
    }
    // Release 0.1.0 counted only passes.
    target.counts.evidence = json.contains("evidence")
                                 ? Count(json["evidence"], planned.name.c_str())
                                 : target.counts[Status::kPass];
    if (json.contains("uptake") && json["uptake"].contains(planned.name)) {
      for (const auto& [mode, uptake] : json["uptake"][planned.name].items())
        target.uptakes[mode] = {Count(uptake, "taken"), Count(uptake, "declined"),
                                uptake.value("runs", false)};
    }
    if (!json.at("unconfirmed").contains(planned.name)) continue;
    const Json& unconfirmed = json["unconfirmed"][planned.name];
    target.unconfirmed = Count(unconfirmed, "failures");
    target.unconfirmed_case = RecipeText(ParseRecipe(unconfirmed.at("case").get<std::string>()));
    target.unconfirmed_message = unconfirmed.at("message");
  }
  for (const Json& entry : json.at("variants").get_ref<JsonList>()) {
    const Finding finding = ReadFinding(entry);
    Require(results.targets.contains(finding.target), "'target' has a wrong value");
    results.findings.Add(finding);
  }
  return results;
}

Position ReadPosition(const Json& json, const Plan& plan) {
  Position position = {.settled_blocks = Count(json, "settled_blocks"),
                       .settled = ReadResults(json.at("settled"), plan),
                       .seconds = json.at("seconds"),
                       .folders = json.at("folders")};
  Require(position.settled.cases == position.settled_blocks * kBlockCases,
          "'settled_blocks' has a wrong value");
  for (const std::string& name : position.folders) {
    // These get removed, so none may lead out of the campaign's folder.
    Require(!name.empty() && name.find_first_of("./") == name.npos && name.find('\0') == name.npos,
            "'folders' has a wrong value");
  }
  for (const Json& entry : json.at("open").get_ref<JsonList>()) {
    const int64_t block = Count(entry, "block");
    const BlockProgress& progress =
        position.open[block] = {entry.at("fates"), ReadResults(entry, plan)};
    Require(block >= position.settled_blocks && block < kMaxCount / kBlockCases,
            "'block' has a wrong value");
    Require(std::ssize(progress.services) == progress.results.cases &&
                progress.services.size() <= kBlockCases,
            "'fates' has a wrong value");
  }
  return position;
}

Campaign ReadCampaign(const Json& json) {
  RequireKnownFormat(json);
  Require(json.at("command") == "fuzz", "'command' has a wrong value");
  Campaign campaign = {
      .plan = {.version = json.at("lockstep"),
               .seed = Integer<uint64_t>(json, "seed"),
               .filter = json.at("filter")},
      .shard = Shard::Parse(json.at("shard").get<std::string>()),
      .quota = {Count(json.at("limits"), "cases"), json.at("limits").at("seconds")},
      .replay_arguments = json.at("replay_arguments"),
      .out = json.at("out"),
      .finished = json.at("finished")};
  for (const Json& target : json.at("targets").get_ref<JsonList>()) {
    campaign.plan.targets.push_back({target.at("name"), target.at("profile"), target.at("terms"),
                                     target.at("identity"), target.value("loosened", false)});
  }
  Require(!campaign.plan.targets.empty(), "'targets' has a wrong value");
  campaign.trouble = json.value("trouble", campaign.trouble);
  campaign.results = ReadResults(json, campaign.plan);
  if (json.contains("resume")) campaign.position = ReadPosition(json["resume"], campaign.plan);
  return campaign;
}

}  // namespace

std::string CampaignJson(const Campaign& campaign) {
  const Plan& plan = campaign.plan;
  Json json = ResultsJson(campaign.results);
  json.update({{"format", 1},
               {"command", "fuzz"},
               {"lockstep", plan.version},
               {"seed", plan.seed},
               {"filter", plan.filter},
               {"shard", campaign.shard.Text()},
               {"limits", {{"cases", campaign.quota.cases}, {"seconds", campaign.quota.seconds}}},
               {"replay_arguments", campaign.replay_arguments},
               {"out", campaign.out},
               {"finished", campaign.finished},
               {"trouble", campaign.trouble},
               {"exit_code", ExitCode(campaign)},
               {"findings", Json::array()}});
  for (const TargetFingerprint& target : plan.targets) {
    json["targets"].push_back({{"name", target.name},
                               {"profile", target.profile},
                               {"terms", target.terms},
                               {"identity", target.identity},
                               {"loosened", target.is_loosened}});
  }
  for (const Finding& finding : campaign.results.findings.Distinct()) {
    json["findings"]
        .emplace_back(FindingJson(finding))
        .update({{"trigger", TriggerText(finding)}, {"folder", FolderName(finding)}});
  }
  if (campaign.position) json["resume"] = PositionJson(*campaign.position);
  return Dump(json, 1);
}

Campaign LoadCampaign(const std::string& path) {
  return ReadJson(path, "report", kMaxCampaignBytes, ReadCampaign, [](auto&&...) { return true; });
}

Heading ReadHeading(const std::string& path) {
  const auto read = [](const Json& json) {
    return Heading{json.at("command").get<std::string>() == "fuzz",
                   json.contains("baseline") ? json["baseline"].at("file").get<std::string>() : ""};
  };
  return ReadJson(path, "report", kMaxFileBytes, read,
                  [](int depth, Json::parse_event_t event, Json& key) {
                    return depth != 1 || event != Json::parse_event_t::key || key == "command" ||
                           key == "baseline";
                  });
}

}  // namespace lockstep::fuzz
