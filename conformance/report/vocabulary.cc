#include "conformance/report/vocabulary.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace lockstep {
namespace {

// Every other word is decided by one trait alone.
constexpr std::string_view kOfTwoTraits[] = {"o!=c", "o<c", "o>c", "o>c+16", "aux_i!=i"};

std::vector<std::pair<std::string, double>> Candidates(const Report& report) {
  std::vector<std::pair<std::string, double>> words = {{"graph", 1.0}, {"gru", 1.0}};
  for (const std::string_view op : OpNames()) words.emplace_back(op, 1.0);
  for (const ModeInfo& info : kModes) words.emplace_back(info.name, 1.0);
  for (const std::string_view flag : FlagTraits()) {
    words.emplace_back(flag, flag == "unusual" ? 0.8 : 1.0);
    words.emplace_back(fmt::format("!{}", flag), 0.85);
  }
  for (const std::string_view word : kOfTwoTraits) words.emplace_back(word, 0.95);
  for (const char* word : {"motif", "!motif", "b>1", "t>1", "calls>1", "rank=0", "rank>4", "rank>5",
                           "rank>6", "shift>=16", "cell_scale<-12", "cell_scale>-12", "act!=tanh",
                           "act!=none", "act=tanh|act=sign_bit"}) {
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

// A word, and the cases on which it differs from what it says of a case with no traits.
struct Question {
  Selection selection;
  bool holds_on_none = selection.Matches({});
  CaseSet turned;

  bool IsTurnedBy(const Traits& traits) const { return selection.Matches(traits) != holds_on_none; }
};

// Cases share most of their traits, so each of those is put to the words only once.
void Answer(const Report& report, std::vector<Question>& questions) {
  std::vector<Question*> of_one, of_two;
  for (Question& question : questions) {
    const bool compares = std::ranges::count(kOfTwoTraits, question.selection.text()) > 0;
    (compares ? of_two : of_one).push_back(&question);
  }
  std::unordered_map<std::string_view, std::vector<Question*>> turned_by;
  for (size_t index = 0; index < report.cases.size(); ++index) {
    const Traits& traits = report.cases[index].traits;
    for (Question* question : of_two) {
      if (question->IsTurnedBy(traits)) question->turned.Insert(index);
    }
    for (const std::string_view trait : traits.Words()) {
      const auto [entry, is_new] = turned_by.try_emplace(trait);
      if (is_new) {
        std::ranges::copy_if(of_one, std::back_inserter(entry->second),
                             [alone = Traits(trait)](auto* one) { return one->IsTurnedBy(alone); });
      }
      for (Question* question : entry->second) question->turned.Insert(index);
    }
  }
}

}  // namespace

std::vector<Word> Vocabulary(const Report& report) {
  CaseSet all(report.cases.size());
  for (size_t index = 0; index < report.cases.size(); ++index) all.Insert(index);
  std::vector<Word> words;
  std::vector<Question> questions;
  for (const auto& [text, preference] : Candidates(report)) {
    // A stored case may carry a label of a later version.
    if (!Selection::IsValid(text)) continue;
    questions.push_back({.selection = Selection(text), .turned = CaseSet(report.cases.size())});
    words.push_back({text, preference, all});
  }
  Answer(report, questions);
  for (size_t word = 0; word < words.size(); ++word)
    words[word].cases.Keep(questions[word].turned, /*inside=*/!questions[word].holds_on_none);
  return words;
}

}  // namespace lockstep
