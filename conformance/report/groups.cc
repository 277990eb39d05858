// Learns one short rule at a time (as FOIL does), takes out the failures that it covers, and
// repeats.
#include "conformance/report/groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "models/words.h"

namespace lockstep {
namespace {

constexpr int kMaxWords = 5;
constexpr int kMaxRules = 12;  // for one target and kind; what is left becomes one group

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
  for (const std::string_view op : kOpNames) words.emplace_back(op, 1.0);
  for (const ModeInfo& info : kModes) words.emplace_back(info.name, 1.0);
  for (const std::string_view flag : kFlagTraits) {
    words.emplace_back(flag, flag == "unusual" ? 0.8 : 1.0);
    words.emplace_back(fmt::format("!{}", flag), 0.85);
  }
  for (const char* word :
       {"o!=c", "o<c", "o>c", "b>1", "t>1", "calls>1", "rank=0", "rank>4", "rank>5", "rank>6",
        "shift>=16", "cell_scale<-12", "cell_scale>-12", "act!=tanh", "act!=none"}) {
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
      if (label || word.find('/') != word.npos) seen.insert(word);
    }
  }
  for (const std::string_view word : seen) {
    words.emplace_back(word, word.find('/') == word.npos ? 0.95 : 0.8);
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

// The word that best tells the failing cases from the passing ones, if any does enough.
const Word* BestWord(const std::vector<Word>& words, const CaseSet& failing,
                     const CaseSet& passing) {
  const auto log_share = [](double failed, double passed) {
    return std::log2(failed / (failed + passed));
  };
  const auto failures = static_cast<double>(failing.Count());
  const double before = log_share(failures, static_cast<double>(passing.Count()));
  const Word* best = nullptr;
  double best_gain = 0;
  for (const Word& word : words) {
    const auto failed = static_cast<double>(failing.CountIn(word.cases));
    if (failed == 0) continue;
    const double after = log_share(failed, static_cast<double>(passing.CountIn(word.cases)));
    // Splitting failures needs strong evidence, or one cause would become many groups.
    const double cost = failed < failures ? 8 + (failures - failed) : 2;
    const double gain = word.preference * failed * (after - before) - cost;
    if (gain > best_gain) best_gain = gain, best = &word;
  }
  return best;
}

Rule LearnRule(const std::vector<Word>& words, const CaseSet& failing, const CaseSet& passing) {
  Rule rule;
  while (rule.size() < kMaxWords) {
    const Word* word = BestWord(words, Selected(failing, rule), Selected(passing, rule));
    if (!word) break;
    rule.push_back(word);
  }
  // An early word may have become needless.
  for (size_t index = 0; index < rule.size();) {
    Rule shorter = rule;
    shorter.erase(shorter.begin() + index);
    if (Selected(passing, shorter).Count() == Selected(passing, rule).Count()) {
      rule = shorter;
    } else {
      ++index;
    }
  }
  return rule;
}

// The operator and mode come first, and are named whenever all the cases share them.
Rule WithSharedMode(const std::vector<Word>& words, const CaseSet& covered, Rule rule) {
  for (const Word& word : std::span(words).first(std::size(kOpNames) + kModeCount)) {
    const bool named = std::ranges::count(rule, word.text, &Word::text) > 0;
    if (!named && covered.CountIn(word.cases) == covered.Count()) rule.push_back(&word);
  }
  std::ranges::sort(rule);
  return rule;
}

FailureGroup MakeGroup(const Report& report, const Rule& rule, const CaseSet& covered) {
  FailureGroup group;
  std::vector<std::string_view> texts;
  for (const Word* word : rule) texts.push_back(word->text);
  group.selection = Join(texts, " ");
  std::vector<std::pair<int64_t, size_t>> by_size;
  for (size_t index = 0; index < report.cases.size(); ++index) {
    if (!covered.Has(index)) continue;
    by_size.emplace_back(report.cases[index].traits.Number("bytes").value_or(0), index);
  }
  std::ranges::sort(by_size);
  for (const auto& [bytes, index] : by_size) group.cases.push_back(index);
  group.example = group.cases[0];
  return group;
}

}  // namespace

std::vector<FailureGroup> GroupFailures(const Report& report) {
  std::vector<FailureGroup> groups;
  std::vector<Word> words;
  for (size_t target = 0; target < report.targets.size(); ++target) {
    CaseSet passing(report.cases.size());
    std::map<FailureKind, CaseSet> failing_by_kind;
    for (size_t index = 0; index < report.cases.size(); ++index) {
      const Verdict& verdict = report.cases[index].verdicts[target];
      if (report.IsKnown(index, target)) continue;
      if (IsFailure(verdict.status)) {
        failing_by_kind.try_emplace(verdict.failure->kind, report.cases.size())
            .first->second.Insert(index);
      } else if (verdict.status == Status::kPass || verdict.status == Status::kRefused ||
                 verdict.status == Status::kAccepted) {
        passing.Insert(index);
      }
    }
    if (words.empty() && !failing_by_kind.empty()) words = Vocabulary(report);
    for (auto& [kind, failing] : failing_by_kind) {
      for (int rules = 1; failing.Count() > 0; ++rules) {
        Rule rule = rules < kMaxRules ? LearnRule(words, failing, passing) : Rule();
        const CaseSet covered = Selected(failing, rule);
        rule = WithSharedMode(words, covered, rule);
        FailureGroup& group = groups.emplace_back(MakeGroup(report, rule, covered));
        group.target = target;
        group.kind = kind;
        group.passing = Selected(passing, rule).Count();
        failing.Keep(covered, /*inside=*/false);
      }
    }
  }
  return groups;
}

}  // namespace lockstep
