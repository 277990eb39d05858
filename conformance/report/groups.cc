#include "conformance/report/groups.h"

#include <algorithm>
#include <tuple>

#include "base/words.h"
#include "conformance/cases/select/trigger.h"
#include "conformance/judge/judge.h"
#include "conformance/report/paths.h"
#include "conformance/report/rule_search.h"
#include "models/recipe/kind.h"

namespace lockstep {
namespace {

constexpr int kMaxRules = 40;  // for one target; what is left shares one
constexpr int kMaxAddedWords = 4;
constexpr int kManyCases = 24;  // fewer share some situation by chance

// The operator and mode are named whenever all the cases share them, and may make a word needless.
Rule Worded(const std::vector<Word>& words, const CaseSet& covered, const CaseSet& passing,
            Rule rule) {
  for (const Word& word : std::span(words).first(kModeWords)) {
    const bool named = std::ranges::count(rule, word.text, &Word::text) > 0;
    if (!named && covered.CountIn(word.cases) == covered.Count()) rule.push_back(&word);
  }
  std::ranges::sort(rule);
  for (size_t index = rule.size(); index-- > 0 && rule[index] >= words.data() + kModeWords;) {
    Rule shorter = rule;
    shorter.erase(shorter.begin() + static_cast<int64_t>(index));
    if (Selected(passing, shorter).Count() == Selected(passing, rule).Count()) rule = shorter;
  }
  return rule;
}

// One group for each way in which the covered cases fail.
void AddGroups(const Report& report, const FailureGroup& common, const CaseSet& covered,
               std::vector<FailureGroup>& groups) {
  std::vector<std::tuple<FailureKind, int64_t, size_t>> sorted;
  for (size_t index = 0; index < report.cases.size(); ++index) {
    if (!covered.Has(index)) continue;
    const CaseResults& results = report.cases[index];
    sorted.emplace_back(
        results.verdicts[common.target].failure->kind,
        results.traits.Number(results.is_graph() ? "elements" : "bytes").value_or(0), index);
  }
  std::ranges::sort(sorted);
  const size_t first = groups.size();
  for (const auto& [kind, bytes, index] : sorted) {
    // A wrong state is a wrong value that has not reached the output yet.
    const bool joins = groups.size() > first &&
                       (groups.back().kind == kind ||
                        (groups.back().kind == FailureKind::kValue && kind == FailureKind::kState));
    if (!joins) {
      groups.push_back(common);
      groups.back().kind = kind;
      groups.back().example = index;
    }
    groups.back().cases.push_back(index);
  }
}

Recipe Plainest(int mode) {
  Recipe recipe = RecipeOfMode(mode);
  KindOf(recipe).take_smallest_sizes(recipe);
  return recipe;
}

}  // namespace

bool ShowOneCause(const FailureGroup& one, const FailureGroup& other) {
  const bool one_replay = !one.shrunk_case.empty() && one.shrunk_case == other.shrunk_case;
  const bool one_fault =
      std::ranges::find_first_of(one.matches, other.matches) != one.matches.end();
  const bool alike = one.kind == other.kind || (IsNumeric(one.kind) && IsNumeric(other.kind));
  return one.target == other.target &&
         (one_replay || (one_fault && alike && MayShareCode(one, other)));
}

void Absorb(FailureGroup& group, const FailureGroup& other) {
  if (group.path.empty() && group.cases.size() < other.cases.size()) group.path = other.path;
  group.cases.insert(group.cases.end(), other.cases.begin(), other.cases.end());
  std::erase_if(group.matches, [&](const Match& match) {
    return !other.matches.empty() && std::ranges::count(other.matches, match) == 0;
  });
}

const std::vector<Word>& Grouper::words() {
  if (words_.empty()) words_ = Vocabulary(report_);
  return words_;
}

CaseSet Grouper::SetOf(std::span<const size_t> cases) const {
  CaseSet set(report_.cases.size());
  for (const size_t index : cases) {
    if (!report_.cases[index].is_whole_model()) set.Insert(index);  // no rule speaks of one
  }
  return set;
}

CaseSet Grouper::Passing(size_t target, bool invalid_too, bool graphs) const {
  CaseSet passing(report_.cases.size());
  for (size_t index = 0; index < report_.cases.size(); ++index) {
    const Status status = report_.cases[index].verdicts[target].status;
    if (report_.cases[index].is_whole_model() || report_.cases[index].is_graph() != graphs)
      continue;
    if (status == Status::kPass ||
        (invalid_too && (status == Status::kRefused || status == Status::kAccepted)))
      passing.Insert(index);
  }
  return passing;
}

FailureGroup Grouper::Headed(size_t target, const CaseSet& covered, Rule rule) {
  const CaseSet& invalid = std::ranges::find(words(), "invalid", &Word::text)->cases;
  const CaseSet passing =
      Passing(target, covered.CountIn(invalid) > 0, covered.CountIn(Graphs()) == covered.Count());
  rule = Worded(words(), covered, passing, rule);
  std::vector<std::string_view> texts;
  for (const Word* word : rule) texts.push_back(word->text);
  return {
      .target = target, .selection = Join(texts, " "), .passing = Selected(passing, rule).Count()};
}

// Searches for one short rule at a time, takes out the failures that it covers, and repeats.
std::vector<FailureGroup> Grouper::Group(size_t target, std::span<const size_t> cases) {
  std::vector<FailureGroup> groups;
  if (cases.empty()) return groups;
  for (const auto& [path, on_path] : FailuresByPath(report_, target, cases)) {
    for (const bool graphs : {false, true}) {
      const CaseSet passing = Passing(target, /*invalid_too=*/true, graphs);
      CaseSet failing = SetOf(on_path);
      if (failing.Count() > 0) failing.Keep(Graphs(), graphs);
      for (int rules = 1; failing.Count() > 0; ++rules) {
        const Rule rule = rules < kMaxRules ? LearnRule(words(), failing, passing) : Rule();
        const CaseSet covered = Selected(failing, rule);
        FailureGroup common = Headed(target, covered, rule);
        common.path = path;
        AddGroups(report_, common, covered, groups);
        failing.Keep(covered, /*inside=*/false);
      }
    }
  }
  for (const size_t index : cases) {
    if (!report_.cases[index].is_whole_model()) continue;
    groups.push_back({.target = target,
                      .kind = report_.cases[index].verdicts[target].failure->kind,
                      .selection = std::string(kGraphTrait),
                      .cases = {index},
                      .example = index});
  }
  return groups;
}

std::vector<FailureGroup> Grouper::GroupAll() {
  std::vector<FailureGroup> groups;
  for (size_t target = 0; target < report_.targets.size(); ++target) {
    std::vector<size_t> failing;
    for (size_t index = 0; index < report_.cases.size(); ++index) {
      if (IsFailure(report_.cases[index].verdicts[target].status) &&
          !report_.IsKnown(index, target))
        failing.push_back(index);
    }
    for (FailureGroup& group : Group(target, failing)) groups.push_back(std::move(group));
  }
  return groups;
}

void Grouper::Reword(FailureGroup& group, const Recipe& recipe) {
  Traits shrunk = WholeTraitsOf(recipe);
  if (!IsGraph(recipe)) {
    const reference::Arithmetic& arithmetic = report_.targets[group.target].profile.arithmetic;
    for (const std::string& name : Expect(RecipeCase(recipe), arithmetic).situations.Names())
      shrunk.Add(name);
  }
  // What every small case has says nothing.
  const Traits plainest = WholeTraitsOf(Plainest(ModeNumber(recipe)));
  const Words needs = OptionWords(recipe, shrunk);
  // The graphs that fail for an operator's sake stand under its heading.
  CaseSet covered = SetOf(group.cases);
  covered.Keep(Graphs(), IsGraph(recipe));
  if (covered.Count() == 0) return;
  const std::vector<std::string_view> old = Split(group.selection, " ");
  Rule rule, others;
  for (const Word& word : std::span(words()).subspan(kModeWords)) {
    const Selection selection(word.text);
    if (covered.CountIn(word.cases) < covered.Count() || !selection.Matches(shrunk)) continue;
    if (std::ranges::count(old, word.text) > 0 || needs.contains(word.text)) {
      rule.push_back(&word);
    } else if (!selection.Matches(plainest) &&
               (!IsSituation(word.text) || covered.Count() >= kManyCases)) {
      others.push_back(&word);
    }
  }
  const CaseSet all_passing = Passing(group.target, shrunk.Has("invalid"), IsGraph(recipe));
  CaseSet passing = Selected(all_passing, Worded(words(), covered, all_passing, rule));
  for (int added = 0; added < kMaxAddedWords && !others.empty(); ++added) {
    const auto left = [&](const Word* word) {
      return static_cast<double>(passing.CountIn(word->cases)) / word->preference;
    };
    const Word* const best = std::ranges::min(others, {}, left);
    if (left(best) >= 0.75 * static_cast<double>(passing.Count())) break;
    rule.push_back(best);
    passing.Keep(best->cases);
  }
  const FailureGroup headed = Headed(group.target, covered, rule);
  group.selection = headed.selection;
  group.passing = headed.passing;
}

}  // namespace lockstep
