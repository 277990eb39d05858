#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"
#include "base/words.h"
#include "conformance/report/report_json.h"
#include "conformance/report/terminal.h"
#include "faults/explain/explanation.h"

namespace lockstep::faults {
namespace {

// A multiplier and its shift share a line.
std::string ParameterLines(const Explanation& explanation) {
  constexpr std::string_view kMultiplier = "_multiplier";
  std::string text;
  const auto& parameters = explanation.parameters;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const auto& [name, value] = parameters[index];
    if (!name.ends_with(kMultiplier)) {
      text += fmt::format("  {:<18}{}\n", name, value);
      continue;
    }
    const int64_t shift = parameters[++index].second;
    text += fmt::format("  {:<18}multiplier {}, shift {}  ({:.9g})\n",
                        name.substr(0, name.size() - kMultiplier.size()), value, shift,
                        std::ldexp(static_cast<double>(value), static_cast<int>(shift) - 31));
  }
  return text.empty() ? "" : "\nDerived parameters\n" + text;
}

std::string ValueLines(const Explanation& explanation) {
  constexpr int64_t kMaxShown = 6;
  std::string text;
  for (const auto& [name, row, element] : explanation.values) {
    std::vector<std::string> shown;
    for (int64_t index = 0; index < std::min(row.size(), kMaxShown); ++index)
      shown.push_back(row.ElementText(index));
    if (row.size() > kMaxShown) shown.push_back(fmt::format("and {} more", row.size() - kMaxShown));
    text += fmt::format("  {:<18}{}\n", name,
                        element >= 0 ? row.ElementText(element) : '[' + Join(shown, ", ") + ']');
  }
  return text.empty() ? ""
                      : fmt::format("\nThe reference's values in {}\n{}", explanation.place, text);
}

std::string CauseLines(const Explanation& explanation) {
  std::vector<std::string> lines;
  if (!explanation.matches.empty()) lines.push_back(MatchesText(explanation.matches));
  if (const std::string hint = HintText(*explanation.verdict.failure); !hint.empty())
    lines.push_back(hint);
  if (explanation.too_large)
    lines.emplace_back(
        "the case is too large to try the planted faults on: `check` finds a smaller one");
  return "\nCause\n  " +
         (lines.empty() ? "no planted fault and no other profile gives these outputs"
                        : Join(Split(Join(lines, "\n"), "\n"), "\n  ")) +
         '\n';
}

}  // namespace

std::string ExplanationText(const Explanation& explanation) {
  const Verdict& verdict = explanation.verdict;
  std::string text = fmt::format("{}, profile {}: {}\n  case:   {}\n",
                                 Printable(explanation.target), Printable(explanation.profile),
                                 StatusName(verdict.status), Printable(explanation.case_name));
  if (!verdict.note.empty()) text += fmt::format("          {}\n", Indented(verdict.note));
  if (verdict.failure) text += fmt::format("          {}\n", Indented(verdict.failure->message));
  text += ParameterLines(explanation) + ValueLines(explanation);
  return verdict.failure ? text + CauseLines(explanation) : text;
}

std::string ExplanationJson(const Explanation& explanation) {
  const Verdict& verdict = explanation.verdict;
  Json json = {
      {"format", 1},
      {"command", "explain"},
      {"target", explanation.target},
      {"profile", explanation.profile},
      {"case", explanation.case_name},
      {"status", StatusName(verdict.status)},
      {"parameters", std::map(explanation.parameters.begin(), explanation.parameters.end())},
      {"values", Json::object()},
      {"matches", Json::array()},
      {"summaries", Json::object()}};
  if (!verdict.note.empty()) json["note"] = verdict.note;
  for (const auto& [name, row, element] : explanation.values) {
    for (int64_t index = 0; index < row.size(); ++index)
      json["values"][name].push_back(IsFloat(row.type) ? Json(row.Get(index))
                                                       : Json(row.GetInteger(index)));
  }
  WriteMatches(explanation.matches, json);
  if (verdict.failure) {
    json["failure"] = FailureJson(*verdict.failure);
    // A range of one step holds many a bug, and so says nothing of how the target behaves.
    const auto is_coarse = [](const std::string& key) {
      return key.starts_with("one_step") || key.ends_with("\"one-step\"");
    };
    if (std::ranges::none_of(verdict.failure->passing_keys, is_coarse)) {
      for (const std::string& profile : verdict.failure->passing_profiles)
        json["matches"].push_back(profile);
    }
  }
  return Dump(json, 1);
}

}  // namespace lockstep::faults
