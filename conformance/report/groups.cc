// Searches for one short rule at a time, takes out the failures that it covers, and repeats.
#include "conformance/report/groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "models/base/words.h"

namespace lockstep {
namespace {

constexpr int kMaxWords = 4;
constexpr int kMaxRules = 40;  // for one target; what is left shares one
constexpr size_t kBeamWidth = 16;
constexpr size_t kModeWords = kOpCount + kModeCount;  // they come first

class CaseSet {
 public:
  explicit CaseSet(size_t size) : words_((size + 63) / 64) {}

  void Insert(size_t index) { words_[index / 64] |= uint64_t{1} << index % 64; }
  bool Has(size_t index) const { return words_[index / 64] >> index % 64 & 1; }
  void Keep(const CaseSet& other, bool inside = true) {
    for (size_t i = 0; i < words_.size(); ++i) {
      words_[i] &= inside ? other.words_[i] : ~other.words_[i];
    }
  }
  int64_t CountIn(const CaseSet& other) const {
    int64_t count = 0;
    for (size_t i = 0; i < words_.size(); ++i) count += std::popcount(words_[i] & other.words_[i]);
    return count;
  }
  int64_t Count() const { return CountIn(*this); }

 private:
  std::vector<uint64_t> words_;
};

struct Word {
  std::string text;
  double preference;  // an option explains more than a situation that goes with it
  CaseSet cases;
};

std::vector<std::pair<std::string, double>> Candidates(const Report& report) {
  std::vector<std::pair<std::string, double>> words;
  for (const std::string_view op : OpNames()) words.emplace_back(op, 1.0);
  for (const ModeInfo& info : kModes) words.emplace_back(info.name, 1.0);
  for (const std::string_view flag : FlagTraits()) {
    words.emplace_back(flag, flag == "unusual" ? 0.8 : 1.0);
    words.emplace_back(fmt::format("!{}", flag), 0.85);
  }
  for (const char* word : {"o!=c", "o<c", "o>c", "o>c+16", "aux_i!=i", "b>1", "t>1", "calls>1",
                           "rank=0", "rank>4", "rank>5", "rank>6", "shift>=16", "cell_scale<-12",
                           "cell_scale>-12", "act!=tanh", "act!=none", "act=tanh|act=sign_bit"}) {
    words.emplace_back(word, 0.95);
  }
  for (const char* key : {"b", "t", "i", "c", "o", "elements"}) {
    for (int size = 4; size <= (key[1] ? 1 << 17 : 1024); size *= 2) {
      words.emplace_back(fmt::format("{}>={}", key, size), 0.9);
      words.emplace_back(fmt::format("{}>{}", key, size), 0.9);
      if (size <= 32) words.emplace_back(fmt::format("{}%{}!=0", key, size), 0.85);
    }
  }
  std::set<std::string_view> seen;
  for (const CaseResults& results : report.cases) {
    if (std::ranges::none_of(results.verdicts, IsFailure, &Verdict::status)) continue;
    for (const std::string_view word : results.traits.Words()) {
      const std::string_view key = word.substr(0, word.find('='));
      const bool label = key != word && std::ranges::count(kNumberTraits, key) == 0;
      if (label || IsSituation(word)) seen.insert(word);
    }
  }
  for (const std::string_view word : seen) {
    words.emplace_back(word, !IsSituation(word) ? 0.95 : 0.8);
    // A bug at one end of a range is usually at the other too.
    if (word.ends_with("above")) {
      words.emplace_back(fmt::format("{}|{}below", word, word.substr(0, word.size() - 5)), 0.8);
    }
  }
  return words;
}

std::vector<Word> Vocabulary(const Report& report) {
  std::vector<Word> words;
  for (const auto& [text, preference] : Candidates(report)) {
    // A stored case may carry a label of a later version.
    if (!Selection::IsValid(text)) continue;
    const Selection selection(text);
    Word& word = words.emplace_back(Word{text, preference, CaseSet(report.cases.size())});
    for (size_t index = 0; index < report.cases.size(); ++index) {
      if (selection.Matches(report.cases[index].traits)) word.cases.Insert(index);
    }
  }
  return words;
}

using Rule = std::vector<const Word*>;

CaseSet Selected(CaseSet cases, const Rule& rule) {
  for (const Word* word : rule) cases.Keep(word->cases);
  return cases;
}

struct Candidate {
  Rule rule;
  double failed = 0, passed = 0;
  double preference = 1;
  double cost = 0;  // in failures; without it, a rule could be fitted to any few cases

  double precision() const { return failed / (failed + passed); }
  double Score(double strictness) const {
    return preference * failed * std::pow(precision(), strictness) - cost;
  }
};

// Each way to add a word that leaves out passing cases.
void Extend(const Candidate& parent, const std::vector<Word>& words, const CaseSet& all_failing,
            const CaseSet& all_passing, std::vector<Candidate>& children) {
  const CaseSet failing = Selected(all_failing, parent.rule);
  const CaseSet passing = Selected(all_passing, parent.rule);
  for (const Word& word : words) {
    const auto failed = static_cast<double>(failing.CountIn(word.cases));
    const auto passed = failed > 0 ? static_cast<double>(passing.CountIn(word.cases)) : 0;
    if (failed == 0 || passed == parent.passed) continue;
    const bool names_mode = &word < words.data() + kModeWords;
    Candidate& child = children.emplace_back(
        Candidate{parent.rule, failed, passed, parent.preference * word.preference,
                  parent.cost + (names_mode ? 0.01 : 0.7 / word.preference)});
    child.rule.push_back(&word);
  }
}

// A beam search. The greater the strictness, the more a rule loses by holding passing cases.
Candidate BestRule(const std::vector<Word>& words, const CaseSet& failing, const CaseSet& passing,
                   double strictness) {
  Candidate best = {.failed = static_cast<double>(failing.Count()),
                    .passed = static_cast<double>(passing.Count())};
  std::vector<Candidate> beam = {best};
  for (int length = 1; length <= kMaxWords; ++length) {
    std::vector<Candidate> children;
    for (const Candidate& parent : beam) Extend(parent, words, failing, passing, children);
    for (const Candidate& child : children) {
      if (child.Score(strictness) > best.Score(strictness)) best = child;
    }
    // An unfinished rule is judged mildly, since later words can sharpen it. But then broad rules
    // that are much alike would crowd out the way to a narrow one, so that has a beam of its own.
    beam.clear();
    std::set<std::pair<double, double>> seen;
    for (const double mildness : {0.5, 1.0}) {
      std::multimap<double, const Candidate*> ranked;
      for (const Candidate& child : children) ranked.emplace(-child.Score(mildness), &child);
      // Rules with the same counts nearly always hold the same cases.
      const size_t full = beam.size() + kBeamWidth;
      for (const auto& [rank, child] : ranked) {
        if (beam.size() < full && seen.emplace(child->failed, child->passed).second)
          beam.push_back(*child);
      }
    }
  }
  return best;
}

// A rule under which most cases fail reads like a cause. But a bug that strikes by chance has
// such pockets too, so a small one is split from the rest only if it stands out from them.
Rule LearnRule(const std::vector<Word>& words, const CaseSet& failing, const CaseSet& passing) {
  const Candidate sharp = BestRule(words, failing, passing, 2);
  const bool large = sharp.failed >= std::max(3.0, static_cast<double>(failing.Count()) / 6);
  const bool certain = sharp.failed >= 24 && sharp.precision() >= 0.9;
  if (certain || (large && sharp.precision() >= 0.7)) return sharp.rule;
  const Candidate broad = BestRule(words, failing, passing, 0.15);
  if (sharp.failed >= 4 && sharp.precision() >= std::max(0.3, 10 * broad.precision())) {
    return sharp.rule;
  }
  if (!broad.rule.empty() || broad.precision() >= 0.5) return broad.rule;
  // A few failures with nothing in common are at least kept apart by operator.
  for (const Word& op : std::span(words).first(kOpCount)) {
    if (failing.CountIn(op.cases) > 0) return {&op};
  }
  return {};
}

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
    sorted.emplace_back(results.verdicts[common.target].failure->kind,
                        results.traits.Number("bytes").value_or(0), index);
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

}  // namespace

std::vector<FailureGroup> GroupFailures(const Report& report) {
  std::vector<FailureGroup> groups;
  std::vector<Word> words;
  for (size_t target = 0; target < report.targets.size(); ++target) {
    CaseSet passing(report.cases.size());
    CaseSet failing(report.cases.size());
    for (size_t index = 0; index < report.cases.size(); ++index) {
      const Verdict& verdict = report.cases[index].verdicts[target];
      if (report.IsKnown(index, target)) continue;
      if (IsFailure(verdict.status)) {
        failing.Insert(index);
      } else if (verdict.status == Status::kPass || verdict.status == Status::kRefused ||
                 verdict.status == Status::kAccepted) {
        passing.Insert(index);
      }
    }
    if (words.empty() && failing.Count() > 0) words = Vocabulary(report);
    for (int rules = 1; failing.Count() > 0; ++rules) {
      Rule rule = rules < kMaxRules ? LearnRule(words, failing, passing) : Rule();
      const CaseSet covered = Selected(failing, rule);
      rule = Worded(words, covered, passing, rule);
      std::vector<std::string_view> texts;
      for (const Word* word : rule) texts.push_back(word->text);
      AddGroups(report,
                {.target = target,
                 .selection = Join(texts, " "),
                 .passing = Selected(passing, rule).Count()},
                covered, groups);
      failing.Keep(covered, /*inside=*/false);
    }
  }
  return groups;
}

}  // namespace lockstep
