#include "conformance/report/answer.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "base/words.h"
#include "conformance/judge/evidence.h"
#include "conformance/judge/graph_account.h"
#include "models/ops/case_source.h"

namespace lockstep {
namespace {

using Operators = std::vector<OperatorAccount>;

std::string PlaceOf(const Reached& op) {
  const std::string name = op.case_name.substr(0, op.case_name.find(":model-input="));
  return name.substr(std::min(name.rfind('#'), name.size()));
}

bool IsWrong(const OperatorAccount& op) {
  return op.finding == GraphFinding::kWrong || op.finding == GraphFinding::kWaived;
}

// By their cases, each alone on LiteRT's values.
Operators OperatorsAlone(const Report& report, size_t target) {
  const std::vector<Reached>* const reached = ReachedIn(report);
  if (!reached) return {};
  const int frames = report.models[0].frames;
  Operators operators;
  for (const CaseResults* results : ResultsOf(report, *reached)) {
    const Reached& one = (*reached)[operators.size()];
    OperatorAccount& op = operators.emplace_back(OperatorAccount{PlaceOf(one), one.op, one.output});
    const Verdict* const verdict = results ? &results->verdicts[target] : nullptr;
    if (verdict && IsEvidence(*verdict, results->traits)) op.finding = GraphFinding::kRight;
    if (!verdict || !verdict->failure) continue;
    op.finding = verdict->status == Status::kWaived ? GraphFinding::kWaived : GraphFinding::kWrong;
    if (verdict->status == Status::kWaived) op.waiver = verdict->note;
    const int call = verdict->failure->call,
              passes = static_cast<int>(std::max<int64_t>(one.runs / frames, 1));
    Whereabouts where = one.where;
    if (where.step >= 0 && passes > 1) where.step = call < 0 ? -1 : where.step + call % passes;
    op.where = where.Text(call < 0 ? -1 : call / passes, frames, verdict->failure->step);
  }
  return operators;
}

// Converters rename tensors, so the count is often the best way to find the layer.
std::string Ordinal(const Operators& operators, const OperatorAccount& wrong) {
  const auto number = [](const std::string& place) { return std::pair(place.size(), place); };
  int before = 0, all = 0;
  for (const OperatorAccount& op : operators) {
    all += op.op == wrong.op;
    before += op.op == wrong.op && number(op.place) < number(wrong.place);
  }
  return all == 1 ? "" : fmt::format(" (number {} of {})", before + 1, all);
}

// The first of each other kind, and how many are left.
std::string OtherWrongs(std::span<const OperatorAccount> later, const std::string& first_kind) {
  std::set<std::string_view> kinds = {first_kind};
  std::vector<std::string> named;
  int more = 0;
  for (const OperatorAccount& op : later) {
    if (!IsWrong(op)) continue;
    kinds.insert(op.op).second ? named.push_back(op.place + ' ' + op.op) : void(++more);
  }
  if (more > 0)
    named.push_back(
        fmt::format("{} more of {}", more, kinds.size() == 1 ? "its kind" : "these kinds"));
  return named.empty() ? "" : fmt::format(" Also wrong: {}.", Join(named, ", "));
}

std::string UnjudgedClause(std::span<const OperatorAccount> operators) {
  std::vector<std::string> places;
  for (const OperatorAccount& op : operators) {
    if (op.finding == GraphFinding::kNotJudged) places.push_back(op.place);
  }
  return places.empty() ? "" : "; not judged: " + Listed(places);
}

std::string BlameSentence(const Operators& operators) {
  const auto wrong = std::ranges::find_if(operators, IsWrong);
  const std::span before(operators.begin(), wrong);
  std::string text =
      fmt::format("the first wrong operator is {} {}{}, which computes '{}'", wrong->place,
                  wrong->op, Ordinal(operators, *wrong), wrong->output);
  if (!wrong->where.empty()) text += ": " + wrong->where;
  if (wrong->ran_by == kHostKernels) text += fmt::format(", run by {}", kHostKernels);
  if (!wrong->waiver.empty()) text += fmt::format(" (a known bug: {})", wrong->waiver);
  if (const auto right =
          std::ranges::count(before, GraphFinding::kRight, &OperatorAccount::finding))
    text += fmt::format("; before it, {} {} right", right, right == 1 ? "is" : "are");
  return text + UnjudgedClause(before) + '.' + OtherWrongs({wrong + 1, operators.end()}, wrong->op);
}

std::string RightSentence(const Operators& operators, const ModelCoverage* model,
                          const std::string& inputs) {
  int right = 0, unjudged = 0, left_to_host = 0;
  for (const OperatorAccount& op : operators) {
    if (op.finding == GraphFinding::kRight) ++(op.ran_by == kHostKernels ? left_to_host : right);
    unjudged += op.finding == GraphFinding::kNotJudged;
  }
  const bool has_unreached =
      model && std::ranges::any_of(kOperators, [&](const OperatorRow& op) {
        return std::ranges::count(model->unchecked, op.schema_name, &Unchecked::op) > 0;
      });
  const char* const which = left_to_host > 0 ? " that it ran" : has_unreached ? " that ran" : "";
  std::string text =
      unjudged > 0
          ? fmt::format("{} of {} checked operators are known to be right", right, right + unjudged)
      : right == 1 ? fmt::format("the one checked operator{} is right", which)
                   : fmt::format("all {} checked operators{} are right", right, which);
  text += fmt::format(" on {}{}.", inputs, UnjudgedClause(operators));
  std::vector<Unchecked> unchecked = model ? model->unchecked : std::vector<Unchecked>();
  for (const OperatorAccount& op : operators) {
    const bool is_listed = model && std::ranges::count(model->unchecked, op.op, &Unchecked::op) > 0;
    if (op.finding == GraphFinding::kUnknown && !is_listed) AddUnchecked({op.op, 1}, unchecked);
  }
  std::vector<std::string> kinds;
  for (const Unchecked& kind : unchecked)
    kinds.push_back(fmt::format("{} {}", kind.count, kind.op));
  return text + (kinds.empty()
                     ? " The model has no other arithmetic."
                     : fmt::format(" The operators that remain unchecked: {}.", Join(kinds, ", ")));
}

void AddDelegation(const Operators& operators, std::vector<std::string>& lines) {
  std::vector<std::string> left;
  std::string delegate;
  for (const OperatorAccount& op : operators)
    op.ran_by == kHostKernels ? left.push_back(op.place + ' ' + op.op) : void(delegate = op.ran_by);
  if (delegate.empty()) return;
  lines.push_back(left.empty() ? fmt::format("{} ran all {} operators.", delegate, operators.size())
                               : fmt::format("{} ran {} of {} operators, and {} ran {}.", delegate,
                                             operators.size() - left.size(), operators.size(),
                                             kHostKernels, Listed(left)));
}

// Only a report's files have them all.
void AddLimits(const std::vector<AtLimits>& limits, std::vector<std::string>& lines) {
  constexpr double kWorthTelling = 0.01;
  std::vector<std::string> parts;
  for (const AtLimits& tally : limits) {
    if (tally.share() >= kWorthTelling)
      parts.push_back(
          fmt::format("{:.0f} % of the {} of {}", 100 * tally.share(), tally.values, tally.layer));
  }
  if (!parts.empty())
    lines.push_back(fmt::format("At their limits, which no kernel can mend: {}.", Listed(parts)));
}

// The first line goes on from "On TARGET, ". Empty if there is nothing to say.
std::vector<std::string> AnswerOn(const Report& report, size_t target, const CaseResults* whole) {
  const GraphAccount* const account = whole ? whole->verdicts[target].graph.get() : nullptr;
  const auto model = std::ranges::find_if(report.models, [&](const ModelCoverage& one) {
    return !whole || !OperatorInName(whole->name, one.path).empty();
  });
  const ModelCoverage* const coverage = model == report.models.end() ? nullptr : &*model;
  const Operators alone = OperatorsAlone(report, target);
  const bool is_tapped = account && !account->operators.empty();
  const Operators& operators = is_tapped ? account->operators : alone;
  const bool fails_in_graph =
      account && whole->verdicts[target].failure && std::ranges::none_of(operators, IsWrong);
  std::vector<std::string> lines;
  if (std::ranges::any_of(operators, IsWrong) ||
      (std::ranges::any_of(alone, IsWrong) && !fails_in_graph)) {
    lines.push_back(BlameSentence(std::ranges::any_of(operators, IsWrong) ? operators : alone));
  } else if (!fails_in_graph && !operators.empty()) {
    const int frames = account ? account->frames : coverage->frames;
    const bool is_generated = whole && whole->traits.Has("inputs=generated");
    lines.push_back(RightSentence(
        operators, coverage,
        is_generated
            ? (frames > 1 ? fmt::format("{} generated frames", frames) : "a generated input")
        : frames > 1 ? fmt::format("these {} frames", frames)
                     : "this input"));
  } else if (account && !fails_in_graph) {
    lines.emplace_back("its operators could not be tapped.");
  }
  const bool blames =
      std::ranges::any_of(alone, IsWrong) || (whole && whole->verdicts[target].failure);
  if (account && (!blames || whole->verdicts[target].failure))
    lines.insert(lines.end(), account->lines.begin(), account->lines.end());
  if (lines.empty()) return {};
  AddDelegation(operators, lines);
  if (!blames)
    AddLimits(is_tapped  ? account->limits
              : coverage ? coverage->limits
                         : std::vector<AtLimits>(),
              lines);
  return lines;
}

// Targets with one answer share it, and blame comes last.
void AddAnswers(const Report& report, const CaseResults* whole, bool names_case,
                std::vector<std::string>& lines) {
  std::map<std::pair<bool, std::vector<std::string>>, std::vector<std::string>> targets;
  for (size_t target = 0; target < report.targets.size(); ++target) {
    const std::vector<std::string> answer = AnswerOn(report, target, whole);
    if (answer.empty() || (names_case && whole->verdicts[target].status == Status::kPass)) continue;
    const bool blames =
        !FirstWrong(report, target).empty() || (whole && whole->verdicts[target].failure);
    targets[{blames, answer}].push_back(report.targets[target].info.name);
  }
  for (const auto& [key, names] : targets) {
    const std::vector<std::string>& answer = key.second;
    lines.push_back(fmt::format("On {}{}, {}", Join(names, ", "),
                                names_case ? " in " + whole->name : "", answer[0]));
    for (const std::string& line : std::span(answer).subspan(1)) lines.push_back("  " + line);
  }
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
  const Operators operators = OperatorsAlone(report, target);
  const auto wrong = std::ranges::find_if(operators, IsWrong);
  return wrong == operators.end() ? "" : (*ReachedIn(report))[wrong - operators.begin()].case_name;
}

std::vector<std::string> AnswerLines(const Report& report) {
  std::vector<const CaseResults*> wholes;
  for (const CaseResults& results : report.cases) {
    if (results.is_whole_model()) wholes.push_back(&results);
  }
  if (wholes.empty() && ReachedIn(report)) wholes = {nullptr};
  std::vector<std::string> lines;
  for (const CaseResults* whole : wholes) AddAnswers(report, whole, wholes.size() > 1, lines);
  for (std::string& line : lines) line = Printable(line);
  return lines;
}

}  // namespace lockstep
