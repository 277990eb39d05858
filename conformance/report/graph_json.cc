#include "conformance/report/graph_json.h"

#include "base/json.h"

namespace lockstep {
namespace {

constexpr std::pair<const char*, std::string OperatorAccount::*> kOperatorKeys[] = {
    {"place", &OperatorAccount::place},   {"op", &OperatorAccount::op},
    {"output", &OperatorAccount::output}, {"where", &OperatorAccount::where},
    {"waiver", &OperatorAccount::waiver}, {"ran_by", &OperatorAccount::ran_by}};

}  // namespace

Json AccountJson(const GraphAccount& account) {
  Json json = {{"frames", account.frames},
               {"lines", account.lines},
               {"limits", LimitsJson(account.limits)},
               {"operators", Json::array()},
               {"drift", Json::array()}};
  for (const OperatorAccount& op : account.operators) {
    Json& entry = json["operators"].emplace_back(
        Json{{"finding", kFindingNames[static_cast<int>(op.finding)]}});
    for (const auto& [key, member] : kOperatorKeys) {
      if (!(op.*member).empty()) entry[key] = op.*member;
    }
  }
  for (const auto& [layer, steps, differences] : account.drift)
    json["drift"].push_back({{"layer", layer}, {"steps", steps}, {"differences", differences}});
  return json;
}

GraphAccount ReadAccount(const Json& json) {
  GraphAccount account = {.limits = ReadLimits(json.at("limits")),
                          .frames = Integer<int>(json, "frames")};
  json.at("lines").get_to(account.lines);
  for (const Json& entry : json.at("operators").get_ref<JsonList>()) {
    OperatorAccount& op = account.operators.emplace_back();
    op.finding = Choice<GraphFinding>(entry, "finding", kFindingNames);
    for (const auto& [key, member] : kOperatorKeys) op.*member = entry.value(key, "");
  }
  for (const Json& entry : json.at("drift").get_ref<JsonList>()) {
    account.drift.push_back({entry.at("layer").get<std::string>(), Integer<int64_t>(entry, "steps"),
                             entry.at("differences").get<std::vector<double>>()});
  }
  return account;
}

Json LimitsJson(const std::vector<AtLimits>& limits) {
  Json json = Json::array();
  for (const auto& [layer, values, count, total] : limits)
    json.push_back({{"layer", layer}, {"values", values}, {"count", count}, {"total", total}});
  return json;
}

std::vector<AtLimits> ReadLimits(const Json& json) {
  std::vector<AtLimits> limits;
  for (const Json& entry : json.get_ref<JsonList>()) {
    limits.push_back({entry.at("layer").get<std::string>(), entry.at("values").get<std::string>(),
                      Integer<int64_t>(entry, "count"), Integer<int64_t>(entry, "total", 1)});
  }
  return limits;
}

}  // namespace lockstep
