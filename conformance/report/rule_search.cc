#include "conformance/report/rule_search.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace lockstep {
namespace {

constexpr int kMaxWords = 4;
constexpr size_t kBeamWidth = 16;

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
  const FewCases failing(Selected(all_failing, parent.rule));
  const FewCases passing(Selected(all_passing, parent.rule));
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

// A beam search. Returns every rule that it has met, from the shortest up.
std::vector<Candidate> Search(const std::vector<Word>& words, const CaseSet& failing,
                              const CaseSet& passing) {
  std::vector<Candidate> beam = {{.failed = static_cast<double>(failing.Count()),
                                  .passed = static_cast<double>(passing.Count())}};
  std::vector<Candidate> met = beam;
  for (int length = 1; length <= kMaxWords; ++length) {
    std::vector<Candidate> children;
    for (const Candidate& parent : beam) Extend(parent, words, failing, passing, children);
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
    std::ranges::move(children, std::back_inserter(met));
  }
  return met;
}

// The greater the strictness, the more a rule loses by holding passing cases.
const Candidate& Best(const std::vector<Candidate>& candidates, double strictness) {
  return *std::ranges::max_element(candidates, {},
                                   [&](const Candidate& each) { return each.Score(strictness); });
}

}  // namespace

// A rule under which most cases fail reads like a cause. But a bug that strikes by chance has
// such pockets too, so a small one is split from the rest only if it stands out from them.
Rule LearnRule(const std::vector<Word>& words, const CaseSet& failing, const CaseSet& passing) {
  const std::vector<Candidate> candidates = Search(words, failing, passing);
  const Candidate& sharp = Best(candidates, 2);
  const bool large = sharp.failed >= std::max(3.0, static_cast<double>(failing.Count()) / 6);
  const bool certain = sharp.failed >= 24 && sharp.precision() >= 0.9;
  if (certain || (large && sharp.precision() >= 0.7)) return sharp.rule;
  const Candidate& broad = Best(candidates, 0.15);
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

}  // namespace lockstep
