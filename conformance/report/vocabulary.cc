#include "conformance/report/vocabulary.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lockstep {
namespace {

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

}  // namespace

std::vector<Word> Vocabulary(const Report& report) {
  std::vector<Word> words;
  std::vector<Selection> selections;
  for (const auto& [text, preference] : Candidates(report)) {
    // A stored case may carry a label of a later version.
    if (!Selection::IsValid(text)) continue;
    selections.emplace_back(text);
    words.push_back({text, preference, CaseSet(report.cases.size())});
  }
  // In this order a case's traits stay in the cache.
  for (size_t index = 0; index < report.cases.size(); ++index) {
    for (size_t word = 0; word < words.size(); ++word) {
      if (selections[word].Matches(report.cases[index].traits)) words[word].cases.Insert(index);
    }
  }
  return words;
}

}  // namespace lockstep
