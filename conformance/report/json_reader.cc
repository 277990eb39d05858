#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "conformance/report/report_json.h"
#include "models/error.h"
#include "models/files.h"

namespace lockstep {
namespace {

using Json = nlohmann::json;

constexpr int kMaxDepth = 16;
// Outside the long lists, or in one of their entries.
constexpr int64_t kMaxObjects = 20'000, kMaxValues = 20'000'000;

void Require(bool holds, std::string_view problem) {
  if (!holds) throw InputError(std::string(problem));
}

// The library's message, without its code.
std::string Cause(const std::exception& error) {
  std::string_view text = error.what();
  if (text.starts_with("[json.")) text.remove_prefix(text.find(' ') + 1);
  return std::string(text.substr(0, 300));
}

template <typename T>
T IntegerOf(const Json& json, const char* key, T low = 0, T high = std::numeric_limits<T>::max()) {
  const auto within = [&](auto n) {
    return std::cmp_less_equal(low, n) && std::cmp_less_equal(n, high);
  };
  const bool fits = json.is_number_unsigned()
                        ? within(json.get<uint64_t>())
                        : json.is_number_integer() && within(json.get<int64_t>());
  if (!fits) {
    throw InputError(fmt::format("'{}' must be a whole number from {} to {}", key, low, high));
  }
  return json.get<T>();
}

template <typename T>
T Integer(const Json& object, const char* key, T low = 0, T high = std::numeric_limits<T>::max()) {
  return IntegerOf(object.at(key), key, low, high);
}

template <typename T>
void Read(const Json& object, const char* key, T& value) {
  const Json& json = object.at(key);
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    value = IntegerOf<T>(json, key);
  } else {
    try {
      json.get_to(value);
    } catch (const Json::type_error& error) {
      throw InputError(fmt::format("'{}': {}", key, Cause(error)));
    }
  }
}

template <typename T>
void ReadIfThere(const Json& object, const char* key, T& value) {
  if (object.contains(key)) Read(object, key, value);
}

std::string Text(const Json& object, const char* key) {
  std::string text;
  Read(object, key, text);
  return text;
}

const Json& List(const Json& object, const char* key) {
  Require(object.at(key).is_array(), fmt::format("'{}' must be a list", key));
  return object.at(key);
}

template <typename Names>
size_t Choice(const Json& object, const char* key, const Names& names) {
  const std::string text = Text(object, key);
  const auto found = std::ranges::find(names, text);
  if (found == std::end(names)) throw InputError(fmt::format("unknown {} '{}'", key, text));
  return found - std::begin(names);
}

ErrorMap ReadMap(const Json& json) {
  ErrorMap map = {.height = Integer(json, "height", 1, ErrorMap::kMaxSide),
                  .width = Integer(json, "width", 1, ErrorMap::kMaxSide)};
  map.steps = Integer(json, "steps", map.height);
  map.cells = Integer(json, "cells", map.width);
  Read(json, "ratios", map.ratios);
  Require(std::ssize(map.ratios) == int64_t{map.height} * map.width,
          "'ratios' must hold height times width numbers");
  Require(std::ranges::min(map.ratios) >= 0, "'ratios' must not be negative");
  return map;
}

Failure ReadFailure(const Json& json) {
  Failure failure = {static_cast<FailureKind>(Choice(json, "kind", kFailureKindNames)),
                     Text(json, "message")};
  ReadIfThere(json, "call", failure.call);
  ReadIfThere(json, "step", failure.step);
  ReadIfThere(json, "row", failure.row);
  ReadIfThere(json, "element", failure.element);
  ReadIfThere(json, "wrong_elements", failure.wrong_elements);
  if (failure.wrong_elements > 0) {
    failure.max_error = INFINITY;
    if (!json.at("max_error").is_null()) Read(json, "max_error", failure.max_error);
  }
  ReadIfThere(json, "passing_profiles", failure.passing_profiles);
  if (json.contains("map")) failure.map = ReadMap(json.at("map"));
  return failure;
}

NamedResult ReadResult(const Json& json) {
  Verdict verdict = {static_cast<Status>(Choice(json, "status", kStatusNames))};
  if (IsFailure(verdict.status) || verdict.status == Status::kWaived) {
    // A status that was edited into a baseline has no details.
    verdict.failure = std::make_shared<Failure>(
        json.contains("failure") ? ReadFailure(json.at("failure")) : Failure());
  }
  ReadIfThere(json, "note", verdict.note);
  ReadIfThere(json, "bound_used", verdict.bound_used);
  Require(verdict.bound_used >= 0 && std::isfinite(verdict.bound_used), "'bound_used' is wrong");
  ReadIfThere(json, "skipped", verdict.skipped);
  ReadIfThere(json, "paths", verdict.paths);
  return {Text(json, "case"), Text(json, "target"), std::move(verdict)};
}

CaseResults ReadCase(const Json& json) {
  static const auto mode_names = [] {
    std::vector<std::string> names;
    for (const ModeInfo& info : kModes) names.push_back(ModeName(info.mode));
    return names;
  }();
  CaseResults results = {.position = Integer<int64_t>(json, "position"),
                         .name = Text(json, "case"),
                         .traits = Traits(Text(json, "traits"))};
  if (json.contains("mode")) results.mode = kModes[Choice(json, "mode", mode_names)].mode;
  return results;
}

TargetRecord ReadTarget(const Json& json) {
  TargetRecord target = {.info = {.name = Text(json, "name")},
                         .profile = ParseProfile(Text(json, "profile_toml"), "profile_toml"),
                         .waivers = ParseWaivers(Text(json, "waivers_toml"), "waivers_toml")};
  target.info.profile = target.profile.name;
  Read(json, "emulated", target.info.emulated);
  Read(json, "identity", target.info.identity);
  if (json.contains("scope")) target.info.scope = Text(json, "scope");
  return target;
}

FailureGroup ReadGroup(const Json& json, const Report& report) {
  std::vector<std::string_view> targets;
  for (const TargetRecord& target : report.targets) targets.push_back(target.info.name);
  FailureGroup group = {.target = Choice(json, "target", targets),
                        .kind = static_cast<FailureKind>(Choice(json, "kind", kFailureKindNames)),
                        .selection = Text(json, "selection"),
                        .passing = Integer<int64_t>(json, "passing", 0, report.listed_cases),
                        .example = Integer<size_t>(json, "example")};
  for (const Json& entry : List(json, "cases")) {
    const size_t index = group.cases.emplace_back(IntegerOf<size_t>(entry, "cases"));
    Require(index < report.cases.size(), "it names a case past the end of 'cases'");
    Require(IsFailure(report.cases[index].verdicts[group.target].status),
            "it names a case that did not fail");
  }
  Require(std::ranges::count(group.cases, group.example) > 0, "its example is none of its cases");
  if (json.contains("confirmed")) {
    bool confirmed = false;
    Read(json, "confirmed", confirmed);
    group.confirmation = confirmed ? Confirmation::kConfirmed : Confirmation::kNotReproduced;
  }
  if (json.contains("shrunk")) {
    group.shrunk_case = Text(json.at("shrunk"), "case");
    group.shrunk_message = Text(json.at("shrunk"), "message");
  }
  return group;
}

// Reads the next entry of a list, and names it in an error.
template <typename T, typename Reader>
void Append(std::vector<T>& list, std::string_view key, const Reader& read) {
  try {
    list.push_back(read());
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}[{}]: {}", key, list.size(), Cause(error)));
  }
}

// Converts the entries of the long lists while parsing, since a tree of them takes ten times the
// file's size.
class ReportParser {
 public:
  explicit ReportParser(const std::string& text) {
    head_ = Json::parse(text, [this](int depth, Json::parse_event_t event, Json& json) {
      return Keep(depth, event, json);
    });
    Require(head_.is_object() && head_.contains("format"), "not a report: it has no 'format'");
    const auto format = Integer<int64_t>(head_, "format", 1);
    Require(format == 1, fmt::format("its format is {}, which needs a later Lockstep", format));
    Require(head_.value("command", Json()) == "check", "not a report of `check` or `merge`");
    Require(first_problem_.empty(), first_problem_);
    Require(List(head_, "cases").empty() && List(head_, "results").empty(),
            "'cases' and 'results' must hold objects");
    ReadHead(head_);
  }

  Report TakeReport() {
    PlaceResults();
    for (const Json& json : List(head_, "groups")) {
      Append(report_.groups, "groups", [&] { return ReadGroup(json, report_); });
    }
    return std::move(report_);
  }

  LooseReport TakeLooseReport() { return {std::move(report_), std::move(results_)}; }

 private:
  bool Keep(int depth, Json::parse_event_t event, const Json& json) {
    using enum Json::parse_event_t;
    if (depth > kMaxDepth) throw InputError(fmt::format("it nests deeper than {}", kMaxDepth));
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
    Read(head, "suite", report_.suite);
    Read(head, "seed", report_.seed);
    Read(head, "filter", report_.filter);
    Read(head, "paths", report_.paths);
    Read(head, "listed_cases", report_.listed_cases);
    Read(head, "stopped_early", report_.stopped_early);
    Read(head, "replay_arguments", report_.replay_arguments);
    report_.shard = Shard::Parse(Text(head, "shard"));
    for (const Json& json : List(head, "targets")) {
      Append(report_.targets, "targets", [&] { return ReadTarget(json); });
    }
    Require(!report_.targets.empty(), "it has no target");
  }

  void PlaceResults() {
    Require(results_.size() == report_.cases.size() * report_.targets.size(),
            fmt::format("it has {} results for {} cases on {} targets", results_.size(),
                        report_.cases.size(), report_.targets.size()));
    size_t next = 0;
    int64_t previous = -1;
    for (CaseResults& results : report_.cases) {
      if (results.position <= std::exchange(previous, results.position) ||
          results.position >= report_.listed_cases || !report_.shard.Holds(results.position)) {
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

template <typename T>
T Load(const std::string& path, T (ReportParser::*take)()) {
  const std::string text = ReadTextFile(path, kMaxReportBytes);
  try {
    return (ReportParser(text).*take)();
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: not a whole report: {}", path, Cause(error)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace

Report LoadReport(const std::string& path) { return Load(path, &ReportParser::TakeReport); }

LooseReport LoadLooseReport(const std::string& path) {
  return Load(path, &ReportParser::TakeLooseReport);
}

}  // namespace lockstep
