#include "conformance/report/answer.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "base/words.h"
#include "conformance/judge/evidence.h"

namespace lockstep {
namespace {

std::string PlaceOf(const Reached& op) {
  const std::string name = op.case_name.substr(0, op.case_name.find(":model-input="));
  return name.substr(std::min(name.rfind('#'), name.size()));
}

// Converters rename tensors, so the count is often the best way to find the layer.
std::string Ordinal(std::span<const Reached> reached, size_t index) {
  const auto count = [&](auto ops) {
    return std::ranges::count(ops, reached[index].op, &Reached::op);
  };
  return count(reached) == 1
             ? ""
             : fmt::format(" (number {} of {})", count(reached.first(index + 1)), count(reached));
}

bool HasUnreached(const ModelCoverage& model) {
  return std::ranges::any_of(kOperators, [&](const OperatorRow& op) {
    return std::ranges::count(model.unchecked, op.schema_name, &Unchecked::op) > 0;
  });
}

// The operators on one target, up to the first that is wrong.
struct Walk {
  Walk(const Report& report, size_t target)
      : which(HasUnreached(report.models[0]) ? " that ran" : "") {
    const std::vector<Reached>& reached = *ReachedIn(report);
    const std::vector<const CaseResults*> results = ResultsOf(report, reached);
    for (size_t index = 0; index < reached.size() && !wrong; ++index) {
      const Verdict* verdict = results[index] ? &results[index]->verdicts[target] : nullptr;
      if (verdict && verdict->failure) {
        wrong = &reached[index];
        ordinal = Ordinal(reached, index);
        if (verdict->status == Status::kWaived) waiver = verdict->note;
      } else if (verdict && IsEvidence(*verdict, results[index]->traits)) {
        ++right;
        looped += reached[index].runs > 1;
      } else {
        unjudged.push_back(PlaceOf(reached[index]));
      }
    }
  }

  std::string Sentence() const {
    std::string text;
    if (wrong) {
      text = fmt::format("the first wrong operator is {}{}, which computes '{}'",
                         OperatorLabel(*wrong), ordinal, wrong->output);
      if (!waiver.empty()) text += fmt::format(" (a known bug: {})", waiver);
      if (right > 0)
        text += fmt::format("; before it, {} {} right", right, right == 1 ? "is" : "are");
    } else if (unjudged.empty()) {
      text = right == 1
                 ? fmt::format("the one checked operator{} is right on this input", which)
                 : fmt::format("all {} checked operators{} are right on this input", right, which);
    } else {
      text = fmt::format("{} of {} checked operators are known to be right on this input", right,
                         right + unjudged.size());
    }
    if (looped > 0)
      text += fmt::format(" ({} ran more than once, and only the last pass was seen)", looped);
    return unjudged.empty() ? text : fmt::format("{}; not judged: {}", text, Listed(unjudged));
  }

  const char* which;
  size_t right = 0, looped = 0;
  std::vector<std::string> unjudged;
  const Reached* wrong = nullptr;
  std::string ordinal, waiver;
};

std::string OthersSentence(const ModelCoverage& model) {
  std::vector<std::string> kinds;
  for (const Unchecked& kind : model.unchecked)
    kinds.push_back(fmt::format("{} {}", kind.count, kind.op));
  return kinds.empty() ? "The model has no other arithmetic."
                       : fmt::format("The operators that remain unchecked: {}.", Join(kinds, ", "));
}

}  // namespace

const std::vector<Reached>* ReachedIn(const Report& report) {
  return report.models.size() == 1 && report.models[0].reached ? &*report.models[0].reached
                                                               : nullptr;
}

std::vector<const CaseResults*> ResultsOf(const Report& report,
                                          const std::vector<Reached>& reached) {
  std::unordered_map<std::string_view, const CaseResults*> by_name;
  for (const CaseResults& results : report.cases) by_name[results.name] = &results;
  std::vector<const CaseResults*> ordered;
  for (const Reached& op : reached) ordered.push_back(by_name[op.case_name]);
  return ordered;
}

std::string OperatorLabel(const Reached& op) { return Printable(PlaceOf(op) + ' ' + op.op); }

std::string FirstWrong(const Report& report, size_t target) {
  const Reached* wrong = Walk(report, target).wrong;
  return wrong ? wrong->case_name : "";
}

std::vector<std::string> AnswerLines(const Report& report) {
  if (!ReachedIn(report) || ReachedIn(report)->empty()) return {};
  // Targets with one answer share a line, and blame comes last.
  std::map<std::pair<bool, std::string>, std::vector<std::string>> targets;
  for (size_t target = 0; target < report.targets.size(); ++target) {
    const Walk walk(report, target);
    targets[{walk.wrong != nullptr, walk.Sentence()}].push_back(report.targets[target].info.name);
  }
  std::vector<std::string> lines;
  for (const auto& [answer, names] : targets) {
    const auto& [blames, sentence] = answer;
    lines.push_back(Printable(fmt::format("On {}, {}.{}", Join(names, ", "), sentence,
                                          blames ? "" : ' ' + OthersSentence(report.models[0]))));
  }
  return lines;
}

}  // namespace lockstep
