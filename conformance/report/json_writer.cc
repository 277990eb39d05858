
#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"
#include "conformance/judge/profile_file.h"
#include "conformance/report/answer.h"
#include "conformance/report/conclusion.h"
#include "conformance/report/graph_json.h"
#include "conformance/report/report_json.h"
#include "conformance/version.h"

namespace lockstep {
namespace {

// A wrong element's ratio stays above 1, and a second rounding changes nothing.
double ShortRatio(double ratio) {
  if (ratio >= 100) return std::round(std::min(ratio, 1e6));
  return std::max(std::round(ratio * 100) / 100, ratio > 1 ? 1.01 : 0);
}

// A float's own digits, not those of the double that it widens to.
double Short(float value) { return std::stod(fmt::format("{}", value)); }

Json ResultJson(const std::string& name, const std::string& target, const Verdict& verdict) {
  Json json = {{"case", name}, {"target", target}, {"status", StatusName(verdict.status)}};
  if (verdict.failure) json["failure"] = FailureJson(*verdict.failure);
  if (!verdict.note.empty()) json["note"] = verdict.note;
  const double bound_used = ShortShare(verdict.bound_used);
  if (bound_used > 0) json["bound_used"] = bound_used;
  if (verdict.error > 0) json["error"] = Short(verdict.error);
  if (verdict.bias != 0) json["bias"] = Short(verdict.bias);
  if (!verdict.skipped.empty()) json["skipped"] = verdict.skipped;
  if (!verdict.paths.empty()) json["paths"] = verdict.paths;
  if (verdict.graph) json["graph"] = AccountJson(*verdict.graph);
  for (const auto& [key, member] : kCostKeys) {
    if (verdict.cost && (*verdict.cost).*member > 0) json["cost"][key] = (*verdict.cost).*member;
  }
  return json;
}

Json TargetJson(const TargetRecord& target, const TargetSummary& summary) {
  Json json = {{"name", target.info.name},
               {"emulated", target.info.emulated},
               {"identity", target.info.identity},
               {"profile", target.profile.name},
               {"profile_toml", ProfileText(target.profile)},
               {"waivers_toml", WaiversText(target.waivers)},
               {"evidence", summary.all.evidence},
               {"stale_waivers", summary.stale_waivers},
               {"untried_waivers", summary.untried_waivers},
               {"waivers", Json::array()},
               {"accuracy", Json::object()}};
  for (const Waiver& waiver : target.waivers) {
    json["waivers"].push_back({{"id", waiver.id},
                               {"failures", summary.WaivedBy(waiver.id)},
                               {"passing", summary.passes_under.at(waiver.id)}});
  }
  for (const ModeInfo& info : kModes) {
    const std::optional<Accuracy>& accuracy = summary.accuracy[info.mode];
    if (!accuracy) continue;
    Json& entry = json["accuracy"][ModeName(info.mode)] = {
        {"error", Short(static_cast<float>(accuracy->error))}};
    if (accuracy->margin) entry["margin"] = ShortShare(*accuracy->margin);
    if (IsQuantized(info.mode)) entry["bias"] = ShortShare(accuracy->bias);
  }
  if (!summary.paths.empty()) json["paths"] = summary.paths;
  if (!summary.functions.cases.empty()) {
    json["functions"] = summary.functions.cases;
    json["never_ran"] = summary.functions.never_ran;
  }
  if (target.info.scope) json["scope"] = *target.info.scope;
  for (int status = 0; status < kStatusCount; ++status) {
    json["counts"][std::string(kStatusNames[status])] = summary.all.by_status[status];
  }
  return json;
}

Json GroupJson(const Report& report, const FailureGroup& group) {
  Json json = {{"target", report.targets[group.target].info.name},
               {"kind", FailureKindName(group.kind)},
               {"selection", group.selection},
               {"cases", group.cases},
               {"passing", group.passing},
               {"example", group.example}};
  if (group.confirmation != Confirmation::kNotTried) {
    json["confirmed"] = group.confirmation == Confirmation::kConfirmed;
  }
  if (!group.shrunk_case.empty()) {
    json["shrunk"] = {{"case", group.shrunk_case}, {"message", group.shrunk_message}};
  }
  if (!group.path.empty()) json["path"] = group.path;
  WriteMatches(group.matches, json);
  return json;
}

Json HeadJson(const Report& report) {
  const Conclusion conclusion = Conclude(report);
  Json json = {{"format", 1},
               {"exit_code", conclusion.exit_code},
               {"unproven", conclusion.unproven},
               {"caveats", conclusion.caveats},
               {"unfinished", report.unfinished},
               {"listed_digest", report.listed_digest},
               {"models", Json::array()},
               {"command", "check"},
               {"lockstep", kVersion},
               {"suite", report.suite},
               {"seed", report.seed},
               {"filter", report.filter},
               {"paths", report.paths},
               {"exported", report.exported},
               {"shard", report.shard.Text()},
               {"listed_cases", report.listed_cases},
               {"follows", report.follows},
               {"stopped_early", report.stopped_early},
               {"replay_arguments", report.replay_arguments},
               {"left_out", report.left_out},
               {"targets", Json::array()},
               {"groups", Json::array()},
               {"situations", Json::object()}};
  for (size_t target = 0; target < report.targets.size(); ++target) {
    json["targets"].push_back(TargetJson(report.targets[target], Summarize(report, target)));
    if (!ReachedIn(report)) continue;
    const std::string wrong = FirstWrong(report, target);
    json["targets"].back()["first_wrong"] = wrong.empty() ? Json() : Json(wrong);
  }
  if (ReachedIn(report) || !conclusion.answer.empty()) json["answer"] = conclusion.answer;
  for (const FailureGroup& group : report.groups)
    json["groups"].push_back(GroupJson(report, group));
  std::vector<Unchecked> unchecked;
  for (const ModelCoverage& model : report.models) {
    json["models"].push_back({{"path", model.path},
                              {"operators", model.operators},
                              {"unchecked", UncheckedJson(model.unchecked)},
                              {"among", model.among},
                              {"notes", model.notes}});
    if (model.reached) {
      Json& entry = json["models"].back();
      entry.update({{"frames", model.frames},
                    {"limits", LimitsJson(model.limits)},
                    {"reached", Json::array()}});
      for (const auto& [name, op, output, runs, where] : *model.reached) {
        Json& one = entry["reached"].emplace_back(
            Json{{"case", name}, {"op", op}, {"output", Printable(output)}, {"runs", runs}});
        if (!where.what.empty()) one["where"] = where.what;
        if (where.step >= 0) one["step"] = where.step;
      }
    }
    for (const Unchecked& kind : model.unchecked) AddUnchecked(kind, unchecked);
  }
  json["unchecked"] = UncheckedJson(unchecked);
  if (const auto& baseline = report.baseline) {
    json["baseline"] = {{"file", baseline->file},
                        {"known", baseline->known.size()},
                        {"better", baseline->better},
                        {"absent", baseline->absent}};
  }
  const auto coverage = SituationCoverage(report);
  for (const ModeInfo& info : kModes) {
    const auto& [reached, missed] = coverage[info.mode];
    if (reached.empty() && missed.empty()) continue;
    json["situations"][ModeName(info.mode)] = {{"reached", reached}, {"missed", missed}};
  }
  return json;
}

}  // namespace

Json FailureJson(const Failure& failure) {
  Json json = {{"kind", FailureKindName(failure.kind)}, {"message", failure.message}};
  if (failure.call >= 0) json["call"] = failure.call;
  if (failure.step >= 0) json["step"] = failure.step;
  if (failure.row >= 0) json["row"] = failure.row;
  if (failure.element >= 0) json["element"] = failure.element;
  if (failure.wrong_elements > 0) {
    json["wrong_elements"] = failure.wrong_elements;
    json["max_error"] = failure.max_error;  // null if infinite
    json["deviation"] = kDeviationNames[static_cast<int>(failure.deviation)];
  }
  if (!failure.passing_keys.empty()) json["passing_keys"] = failure.passing_keys;
  if (!failure.passing_profiles.empty()) json["passing_profiles"] = failure.passing_profiles;
  if (failure.vector_bits > 0) json["vector_bits"] = failure.vector_bits;
  if (!failure.function.empty()) json["function"] = failure.function;
  if (!failure.map.ratios.empty()) json["map"] = MapJson(failure.map);
  return json;
}

void WriteMatches(const std::vector<Match>& matches, Json& json) {
  for (const auto& [name, summary] : matches) {
    json["matches"].push_back(name);
    json["summaries"][name] = summary;
  }
}

Json MapJson(const ErrorMap& map) {
  if (map.ratios.empty()) return nullptr;
  std::vector<double> ratios;
  for (const float ratio : map.ratios) ratios.push_back(ShortRatio(ratio));
  return {{"steps", map.steps},
          {"cells", map.cells},
          {"height", map.height},
          {"width", map.width},
          {"ratios", ratios}};
}

Json UncheckedJson(const std::vector<Unchecked>& kinds) {
  Json json = Json::array();
  for (const auto& [op, count, recurrent] : kinds)
    json.push_back({{"op", op}, {"count", count}, {"recurrent", recurrent}});
  return json;
}

// The long lists are written an entry at a time, one a line: it takes little memory, and diffs
// well.
std::string ReportJson(const Report& report) {
  std::string text = Dump(HeadJson(report));
  text.pop_back();
  const auto append = [&](const Json& entry) {
    text += (text.back() == '[' ? "\n" : ",\n") + Dump(entry);
  };
  if (report.baseline) {
    text += ",\n\"worse\":[";
    for (const auto& [target, name, before, now, loosened] : report.baseline->worse) {
      Json entry = {{"case", name},
                    {"target", report.targets[target].info.name},
                    {"before", StatusOrMissing(before)},
                    {"now", StatusOrMissing(now)}};
      if (!loosened.empty()) entry["loosened"] = loosened;
      append(entry);
    }
    text += ']';
  }
  text += ",\n\"cases\":[";
  for (const CaseResults& results : report.cases) {
    Json entry = {
        {"case", results.name}, {"position", results.position}, {"traits", results.traits.text()}};
    if (results.mode) entry["mode"] = ModeName(*results.mode);
    if (results.followed) entry["followed"] = true;
    append(entry);
  }
  text += "],\n\"results\":[";
  for (const CaseResults& results : report.cases) {
    for (size_t target = 0; target < report.targets.size(); ++target) {
      append(ResultJson(results.name, report.targets[target].info.name, results.verdicts[target]));
    }
  }
  return text + "]}\n";
}

}  // namespace lockstep
