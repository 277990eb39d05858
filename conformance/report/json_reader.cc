#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "base/json.h"
#include "conformance/judge/profile_file.h"
#include "conformance/report/graph_json.h"
#include "conformance/report/report_json.h"

namespace lockstep {
namespace {

// Outside the long lists, or in one of their entries.
constexpr int64_t kMaxObjects = 300'000, kMaxValues = 20'000'000;

ErrorMap ReadMap(const Json& json) {
  ErrorMap map = {.height = Integer(json, "height", 1, ErrorMap::kMaxSide),
                  .width = Integer(json, "width", 1, ErrorMap::kMaxSide)};
  map.steps = Integer(json, "steps", map.height);
  map.cells = Integer(json, "cells", map.width);
  json.at("ratios").get_to(map.ratios);
  Require(std::ssize(map.ratios) == int64_t{map.height} * map.width,
          "'ratios' must hold height times width numbers");
  Require(std::ranges::min(map.ratios) >= 0, "'ratios' must not be negative");
  return map;
}

Failure ReadFailure(const Json& json) {
  Failure failure = {Choice<FailureKind>(json, "kind", kFailureKindNames),
                     json.at("message").get<std::string>()};
  ReadInteger(json, "call", failure.call);
  ReadInteger(json, "step", failure.step);
  ReadInteger(json, "row", failure.row);
  ReadInteger(json, "element", failure.element);
  ReadInteger(json, "wrong_elements", failure.wrong_elements);
  if (failure.wrong_elements > 0) {
    failure.max_error = INFINITY;
    if (!json.at("max_error").is_null()) json.at("max_error").get_to(failure.max_error);
  }
  if (json.contains("deviation"))
    failure.deviation = Choice<Deviation>(json, "deviation", kDeviationNames);
  failure.passing_keys = json.value("passing_keys", failure.passing_keys);
  failure.passing_profiles = json.value("passing_profiles", failure.passing_profiles);
  ReadInteger(json, "vector_bits", failure.vector_bits);
  failure.function = json.value("function", failure.function);
  if (json.contains("map")) failure.map = ReadMap(json.at("map"));
  return failure;
}

NamedResult ReadResult(const Json& json) {
  Verdict verdict = {Choice<Status>(json, "status", kStatusNames)};
  if (IsFailure(verdict.status) || verdict.status == Status::kWaived) {
    // A status that was edited into a baseline has no details.
    verdict.failure = std::make_shared<Failure>(
        json.contains("failure") ? ReadFailure(json.at("failure")) : Failure());
  }
  verdict.note = json.value("note", verdict.note);
  verdict.bound_used = json.value("bound_used", verdict.bound_used);
  Require(verdict.bound_used >= 0 && std::isfinite(verdict.bound_used), "'bound_used' is wrong");
  verdict.error = json.value("error", verdict.error);
  verdict.bias = json.value("bias", verdict.bias);
  Require(verdict.error >= 0 && std::isfinite(verdict.error + verdict.bias),
          "'error' or 'bias' is wrong");
  verdict.skipped = json.value("skipped", verdict.skipped);
  verdict.paths = json.value("paths", verdict.paths);
  if (json.contains("graph"))
    verdict.graph = std::make_shared<GraphAccount>(ReadAccount(json.at("graph")));
  if (json.contains("cost")) {
    Cost cost;
    for (const auto& [key, member] : kCostKeys) ReadInteger(json.at("cost"), key, cost.*member);
    verdict.cost = std::make_shared<Cost>(cost);
  }
  return {json.at("case").get<std::string>(), json.at("target").get<std::string>(),
          std::move(verdict)};
}

CaseResults ReadCase(const Json& json) {
  static const auto mode_names = [] {
    std::vector<std::string> names;
    for (const ModeInfo& info : kModes) names.push_back(ModeName(info.mode));
    return names;
  }();
  CaseResults results = {.position = Integer<int64_t>(json, "position"),
                         .name = json.at("case"),
                         .traits = Traits(json.at("traits").get<std::string>())};
  if (json.contains("mode")) results.mode = kModes[Choice<size_t>(json, "mode", mode_names)].mode;
  results.followed = json.value("followed", false);
  Require(results.mode || !results.followed, "a followed case needs a 'mode'");
  return results;
}

TargetRecord ReadTarget(const Json& json) {
  TargetInfo info = {.name = json.at("name"), .emulated = json.at("emulated").get<bool>()};
  json.at("identity").get_to(info.identity);
  if (json.contains("scope")) info.scope = json.at("scope").get<std::string>();
  return {std::move(info), ParseProfile(json.at("profile_toml").get<std::string>(), "profile_toml"),
          ParseWaivers(json.at("waivers_toml").get<std::string>(), "waivers_toml")};
}

FunctionTally ReadFunctions(const Json& json) {
  FunctionTally tally;
  const Json counts = json.value("functions", Json::object());
  for (const auto& [name, count] : counts.items())
    tally.cases[name] = Integer<int32_t>(count, "functions");
  tally.never_ran = json.value("never_ran", tally.never_ran);
  return tally;
}

ModelCoverage ReadModel(const Json& json) {
  ModelCoverage model = {.path = json.at("path"),
                         .operators = Integer<int64_t>(json, "operators"),
                         .among = json.at("among")};
  json.at("notes").get_to(model.notes);
  for (const Json& kind : json.at("unchecked").get_ref<JsonList>()) {
    AddUnchecked({kind.at("op").get<std::string>(), Integer<int32_t>(kind, "count"),
                  kind.at("recurrent").get<bool>()},
                 model.unchecked);
  }
  if (!json.contains("reached")) return model;
  model.reached.emplace();
  for (const Json& op : json.at("reached").get_ref<JsonList>()) {
    model.reached->push_back({op.at("case").get<std::string>(),
                              op.at("op").get<std::string>(),
                              op.at("output").get<std::string>(),
                              Integer<int64_t>(op, "runs"),
                              {op.value("where", "")}});
    if (op.contains("step"))
      model.reached->back().where.step = Integer(op, "step", 0, INT32_MAX / 2);
  }
  if (json.contains("frames")) model.frames = Integer<int>(json, "frames", 1);
  if (json.contains("limits")) model.limits = ReadLimits(json.at("limits"));
  return model;
}

FailureGroup ReadGroup(const Json& json, const Report& report) {
  std::vector<std::string_view> targets;
  for (const TargetRecord& target : report.targets) targets.push_back(target.info.name);
  FailureGroup group = {.target = Choice<size_t>(json, "target", targets),
                        .kind = Choice<FailureKind>(json, "kind", kFailureKindNames),
                        .selection = json.at("selection"),
                        .passing = Integer<int64_t>(json, "passing", 0,
                                                    report.listed_cases + std::ssize(report.cases)),
                        .example = Integer<size_t>(json, "example")};
  for (const Json& entry : json.at("cases").get_ref<JsonList>()) {
    const size_t index = group.cases.emplace_back(Integer<size_t>(entry, "cases"));
    Require(index < report.cases.size(), "it names a case past the end of 'cases'");
    Require(IsFailure(report.cases[index].verdicts[group.target].status),
            "it names a case that did not fail");
  }
  Require(std::ranges::count(group.cases, group.example) > 0, "its example is none of its cases");
  if (json.contains("confirmed")) {
    group.confirmation =
        json.at("confirmed").get<bool>() ? Confirmation::kConfirmed : Confirmation::kNotReproduced;
  }
  if (json.contains("shrunk")) {
    group.shrunk_case = json.at("shrunk").at("case");
    group.shrunk_message = json.at("shrunk").at("message");
  }
  group.path = json.value("path", group.path);
  group.matches = ReadMatches(json);
  return group;
}

// Reads the next entry of a list, and names it in an error.
template <typename T, typename Reader>
void Append(std::vector<T>& list, std::string_view key, const Reader& read) {
  try {
    list.push_back(read());
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}[{}]: {}", key, list.size(), CauseOf(error)));
  }
}

// Converts the entries of the long lists while parsing, since a tree of them takes ten times the
// file's size.
class ReportParser {
 public:
  template <typename T>
  T Load(const std::string& path, T (ReportParser::*take)()) {
    const auto read = [&](Json head) {
      head_ = std::move(head);
      ReadHead(head_);
      return (this->*take)();
    };
    return ReadJson(path, "report", kMaxReportBytes, read,
                    std::bind_front(&ReportParser::Keep, this));
  }

  Report TakeReport() {
    PlaceResults();
    for (const Json& json : head_.at("groups").get_ref<JsonList>()) {
      Append(report_.groups, "groups", [&] { return ReadGroup(json, report_); });
    }
    return std::move(report_);
  }

  LooseReport TakeLooseReport() { return {std::move(report_), std::move(results_)}; }

 private:
  bool Keep(int depth, Json::parse_event_t event, const Json& json) {
    using enum Json::parse_event_t;

    Require((objects_ += event == object_start) <= kMaxObjects && ++values_ <= kMaxValues,
            "it holds more than any report does");
    if (depth == 1 && event == key) list_ = json;
    if (depth != 2 || event != object_end) return true;
    if (list_ != "cases" && list_ != "results" && list_ != "worse") return true;
    objects_ = values_ = 0;
    if (!first_problem_.empty()) return false;
    try {
      if (list_ == "cases") Append(report_.cases, list_, [&] { return ReadCase(json); });
      if (list_ == "results") Append(results_, list_, [&] { return ReadResult(json); });
    } catch (const InputError& error) {
      first_problem_ = error.what();  // a later format is the better explanation, if it is one
    }
    return false;
  }

  void ReadHead(const Json& head) {
    Require(head.is_object() && head.contains("format"), "not a report: it has no 'format'");
    RequireKnownFormat(head);
    Require(head.value("command", Json()) == "check", "not a report of `check` or `merge`");
    Require(first_problem_.empty(), first_problem_);
    Require(head.at("cases").get_ref<JsonList>().empty() &&
                head.at("results").get_ref<JsonList>().empty(),
            "'cases' and 'results' must hold objects");
    head.at("suite").get_to(report_.suite);
    report_.seed = Integer<uint64_t>(head, "seed");
    head.at("filter").get_to(report_.filter);
    head.at("paths").get_to(report_.paths);
    report_.exported = head.value("exported", report_.exported);
    report_.listed_cases = Integer<int64_t>(head, "listed_cases");
    head.at("stopped_early").get_to(report_.stopped_early);
    head.at("replay_arguments").get_to(report_.replay_arguments);
    report_.shard = Shard::Parse(head.at("shard").get<std::string>());
    for (const Json& json : head.at("targets").get_ref<JsonList>()) {
      Append(report_.targets, "targets", [&] { return ReadTarget(json); });
      Append(report_.functions, "targets", [&] { return ReadFunctions(json); });
    }
    Require(!report_.targets.empty(), "it has no target");
    report_.listed_digest = head.value("listed_digest", report_.listed_digest);
    report_.follows = head.value("follows", report_.follows);
    report_.left_out = head.value("left_out", report_.left_out);
    report_.unfinished = head.value("unfinished", report_.unfinished);
    if (!head.contains("models")) return;
    for (const Json& json : head.at("models").get_ref<JsonList>())
      Append(report_.models, "models", [&] { return ReadModel(json); });
  }

  void PlaceResults() {
    Require(results_.size() == report_.cases.size() * report_.targets.size(),
            fmt::format("it has {} results for {} cases on {} targets", results_.size(),
                        report_.cases.size(), report_.targets.size()));
    size_t next = 0;
    int64_t previous = -1;
    for (CaseResults& results : report_.cases) {
      if (results.position <= std::exchange(previous, results.position) ||
          (results.position >= report_.listed_cases) != results.followed ||
          !(results.followed || report_.shard.Holds(results.position))) {
        throw InputError(fmt::format("position {} is out of order, or outside the list or shard",
                                     results.position));
      }
      for (const TargetRecord& target : report_.targets) {
        NamedResult& result = results_[next];
        if (result.name != results.name || result.target != target.info.name) {
          throw InputError(fmt::format("results[{}] should be that of '{}' on {}", next,
                                       results.name, target.info.name));
        }
        results.verdicts.push_back(std::move(result.verdict));
        ++next;
      }
    }
  }

  Json head_;
  Report report_;
  std::vector<NamedResult> results_;
  std::string list_, first_problem_;
  int64_t objects_ = 0, values_ = 0;
};

}  // namespace

std::vector<Match> ReadMatches(const Json& json) {
  std::vector<std::string> names;
  names = json.value("matches", names);
  std::vector<Match> matches;
  for (const std::string& name : names)
    matches.push_back({name, json.at("summaries").at(name.c_str()).get<std::string>()});
  return matches;
}

Report LoadReport(const std::string& path) {
  return ReportParser().Load(path, &ReportParser::TakeReport);
}

LooseReport LoadLooseReport(const std::string& path) {
  return ReportParser().Load(path, &ReportParser::TakeLooseReport);
}

}  // namespace lockstep
