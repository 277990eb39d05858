// The page gets its data as JSON, and its scripts (in html/) set all of it as text, never as
// markup.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/json.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/report/formats.h"
#include "conformance/report/graph_json.h"
#include "conformance/report/html_page.h"
#include "conformance/report/report_json.h"
#include "conformance/report/wording.h"
#include "conformance/version.h"

namespace lockstep {
namespace {

// Of the pictures besides the one of each group. It keeps the page to a few megabytes.
constexpr int64_t kMaxPixels = 300'000;
// Enough of each to show a pattern.
constexpr int kPatternSteps = 6, kPatternCells = 16;
constexpr int64_t kPatternErrors = 16;

class PageData {
 public:
  PageData(const Report& report, const std::string& program) : report_(report), program_(program) {}

  Json Make() && {
    const Conclusion conclusion = Conclude(report_);
    Json data = {{"version", kVersion},
                 {"exitCode", conclusion.exit_code},
                 {"outcome", OutcomeLine(report_, conclusion)},
                 {"answer", conclusion.answer},
                 {"caveats", conclusion.caveats},
                 {"run", RunLine(report_)},
                 {"statuses", kStatusNames},
                 {"groups", Json::array()}};
    AddModes(data["modes"]);
    data["cases"] = Cases();
    data["models"] = Models();
    for (size_t target = 0; target < report_.targets.size(); ++target) {
      data["targets"].push_back(Target(target));
    }
    for (const FailureGroup& group : report_.groups) data["groups"].push_back(Group(group));
    if (report_.baseline) data["baseline"] = Regressions();
    data["texts"] = std::move(texts_);
    return data;
  }

 private:
  // Cases without a mode come after the modes.
  void AddModes(Json& modes) const {
    const auto coverage = SituationCoverage(report_);
    for (const ModeInfo& info : kModes) {
      modes.push_back({{"name", ModeName(info.mode)},
                       {"reached", coverage[info.mode].reached},
                       {"missed", coverage[info.mode].missed}});
    }
    std::vector<std::string> others;
    for (int mode = kModeCount; mode < kAllModeCount; ++mode) others.push_back(NameOfMode(mode));
    others.insert(others.end(), {"whole models", "invalid models"});
    for (const std::string& name : others)
      modes.push_back({{"name", name}, {"reached", Json::array()}, {"missed", Json::array()}});
  }

  // A replay command up to where it names the case.
  std::string ReplayStart(size_t target) const {
    const std::string command = ReplayCommand(report_, program_, target, "");
    return command.substr(0, command.rfind(" --case"));
  }

  Json Cases() const {
    Json names = Json::array(), modes = Json::array(), replay_ends = Json::object();
    const size_t start = ReplayStart(0).size();
    for (const CaseResults& results : report_.cases) {
      const std::string name = Printable(results.name);
      const std::string end = ReplayCommand(report_, program_, 0, results.name).substr(start);
      if (end != " --case '" + name + "'") replay_ends[std::to_string(names.size())] = end;
      names.push_back(name);
      modes.push_back(results.mode_number().value_or(kAllModeCount + !results.is_graph()));
    }
    return {{"names", std::move(names)},
            {"modes", std::move(modes)},
            {"replayEnds", std::move(replay_ends)}};
  }

  Json Models() const {
    std::vector<Json> models;
    const auto add = [&](const std::string& title, const GraphAccount& account) {
      models.emplace_back(AccountJson(account))["title"] = Printable(title);
    };
    for (const CaseResults& results : report_.cases) {
      for (size_t target = 0; target < report_.targets.size(); ++target) {
        if (const auto& account = results.verdicts[target].graph)
          add(results.name + " on " + report_.targets[target].info.name, *account);
      }
    }
    for (const ModelCoverage& model : report_.models) {
      if (!model.limits.empty()) add(model.path + " in LiteRT", {.limits = model.limits});
    }
    return models;
  }

  size_t TextNumber(const Verdict& verdict, bool known) {
    std::vector<std::string> lines;
    if (known) lines.emplace_back("It fails in the baseline too.");
    if (!verdict.note.empty()) lines.push_back(Printable(verdict.note, /*keep_newlines=*/true));
    if (verdict.failure) lines.push_back(FailureText(*verdict.failure));
    const auto [entry, added] = text_numbers_.try_emplace(Join(lines, "\n"), texts_.size());
    if (added) texts_.push_back(entry->first);
    return entry->second;
  }

  static Json Facts(const TargetRecord& target, const TargetSummary& summary) {
    Json facts = Json::array();
    const auto add = [&](std::string_view label, std::string_view text) {
      facts.push_back(Json::array({Printable(label), Printable(text)}));
    };
    add("scope", target.info.scope.value_or("none declared: it may decline anything"));
    for (const auto& [label, note] : TargetNotes(target, summary)) add(label, note);
    for (const Waiver& waiver : target.waivers) {
      add("waiver " + waiver.id, waiver.cases.text() + ": " + waiver.reason);
    }
    for (const auto& [key, value] : target.info.identity) add(key, value);
    return facts;
  }

  Json Target(size_t target) {
    const TargetRecord& record = report_.targets[target];
    const TargetSummary summary = Summarize(report_, target);
    Json statuses = Json::array(), texts = Json::array(), maps = Json::object(), accuracy;
    int64_t pixels = kMaxPixels / std::ssize(report_.targets);
    for (size_t index = 0; index < report_.cases.size(); ++index) {
      const Verdict& verdict = report_.cases[index].verdicts[target];
      statuses.push_back(static_cast<int>(verdict.status));
      texts.push_back(TextNumber(verdict, report_.IsKnown(index, target)));
      if (verdict.failure && !verdict.failure->map.ratios.empty() && pixels > 0) {
        pixels -= std::ssize(verdict.failure->map.ratios) + 16;  // and the keys around them
        maps[std::to_string(index)] = MapJson(verdict.failure->map);
      }
    }
    for (const ModeInfo& info : kModes) {
      const std::optional<Accuracy>& own = summary.accuracy[info.mode];
      accuracy.push_back(
          !own ? Json()
               : Json{{"share", ShortShare(own->margin ? 1 / *own->margin : 0)},
                      {"text", own->MarginText() + ", " + own->PrecisionText(info.mode)}});
    }
    return {{"name", Printable(record.info.name)},
            {"headline", TargetHeadline(record, summary)},
            {"facts", Facts(record, summary)},
            {"replayStart", ReplayStart(target)},
            {"accuracy", std::move(accuracy)},
            {"statuses", std::move(statuses)},
            {"texts", std::move(texts)},
            {"maps", std::move(maps)},
            {"notAsked",
             summary.invalid_models.not_asked + summary.invalid_models[Status::kUnsupported]}};
  }

  const ErrorMap& MapOf(const FailureGroup& group, size_t index) const {
    return report_.cases[index].verdicts[group.target].failure->map;
  }

  // The example is the smallest case, which is often too small to show a pattern.
  size_t PicturedCase(const FailureGroup& group) const {
    const auto room = [&](size_t index) {
      const ErrorMap& map = MapOf(group, index);
      const int64_t wrong =
          std::ranges::count_if(map.ratios, [](float ratio) { return ratio > 1; });
      return std::min(wrong + 1, kPatternErrors) * std::min(map.height, kPatternSteps) *
             std::min(map.width, kPatternCells);
    };
    const size_t roomiest = std::ranges::max(group.cases, {}, room);
    return room(roomiest) > room(group.example) ? roomiest : group.example;
  }

  Json Group(const FailureGroup& group) const {
    const size_t pictured = PicturedCase(group);
    Json json = {{"target", group.target}, {"headline", GroupHeadline(group)},
                 {"cases", group.cases},   {"example", group.example},
                 {"pictured", pictured},   {"map", MapJson(MapOf(group, pictured))}};
    if (!group.matches.empty()) json["cause"] = MatchesText(group.matches);
    if (group.confirmation == Confirmation::kNotReproduced) json["warning"] = kNotReproducedText;
    if (!group.shrunk_case.empty()) {
      json["shrunk"] = {
          {"name", Printable(group.shrunk_case)},
          {"text", Printable(group.shrunk_message, /*keep_newlines=*/true)},
          {"replay", ReplayCommand(report_, program_, group.target, group.shrunk_case)}};
    }
    return json;
  }

  Json Regressions() const {
    Json worse = Json::array();
    for (const Regression& regression : report_.baseline->worse) {
      worse.push_back({{"target", regression.target},
                       {"name", Printable(regression.case_name)},
                       {"change", ChangeText(regression)}});
    }
    return {{"line", BaselineLine(*report_.baseline)}, {"worse", std::move(worse)}};
  }

  const Report& report_;
  const std::string& program_;
  std::vector<std::string> texts_;  // each once, since many results share theirs
  std::unordered_map<std::string, size_t> text_numbers_;
};

}  // namespace

std::string HtmlReport(const Report& report, const std::string& program) {
  // With no '<' in it, the data cannot end its element.
  const std::string data = Replaced(Dump(PageData(report, program).Make()), "<", "\\u003c");
  std::string page = kHtmlPage;
  constexpr std::string_view kMark = "@DATA@";
  return page.replace(page.find(kMark), kMark.size(), data);
}

}  // namespace lockstep
