#include "conformance/cases/select/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/words.h"
#include "models/ops/size_limits.h"
#include "models/recipe/defects.h"
#include "models/recipe/spelling.h"
#include "reference/situations.h"

namespace lockstep {
namespace {

std::set<std::string, std::less<>> MakeVocabulary() {
  std::set<std::string, std::less<>> words;
  const auto add = [&](std::string_view prefix, const auto& names) {
    for (const auto& name : names) words.insert(std::string(prefix).append(name));
  };
  add("", OpNames());
  add("", FlagTraits());
  words.emplace(kGraphTrait);
  add("", std::span(kCellNames).subspan(1));
  add("form=", kFormNames);
  add("motif=", kMotifNames);
  add("direction=", kLayerDirectionNames);
  add("state=", kStateFormNames);
  add("file=", std::span(kFileStyleNames).subspan(1));
  add("act=", kActivationNames);
  add("from=", kFromNames);
  add("values=", kValuePatternNames);
  add("scales=", kScalePatternNames);
  add("zeros=", kZeroPatternNames);
  add("weights=", kWeightPatternNames);
  add("memory=", kPlacementNames);
  add("host=", kHostNames);
  for (const ModeInfo& info : kModes) {
    words.emplace(info.name);
    add("invalid=", DefectNames(info.mode));
  }
  Situations all;
  for (int site = 0; site < static_cast<int>(Site::kCount); ++site) {
    all.Note(static_cast<Site>(site), 2 * kLastEvent - 1);
  }
  add("", all.Names());
  return words;
}

bool IsNumberTrait(std::string_view key) { return std::ranges::count(kNumberTraits, key) > 0; }

int64_t ReadNumber(std::string_view text) {
  int number = 0;
  spelling::Read(text, number);
  return number;
}

}  // namespace

Selection::Test Selection::Test::Parse(std::string_view text) {
  static const auto vocabulary = MakeVocabulary();
  Test test;
  test.negated = text.starts_with('!');
  if (test.negated) text.remove_prefix(1);
  const size_t start = std::min(text.find_first_of("<>=!"), text.size());
  const size_t end = std::min(text.find_first_not_of("<>=!", start), text.size());
  const std::string_view left = text.substr(0, start);
  const std::string_view comparison = text.substr(start, end - start);
  const std::string_view right = text.substr(end);
  const std::string_view key = left.substr(0, left.find('%'));

  if (!IsNumberTrait(key)) {
    test.negated ^= comparison == "!=";
    test.key = comparison == "!=" ? fmt::format("{}={}", left, right) : std::string(text);
    if (!vocabulary.contains(test.key)) throw InputError("unknown word; see docs/cases.md");
    return test;
  }
  constexpr std::string_view kComparisons[] = {"=", "!=", "<", "<=", ">", ">="};
  test.key = key;
  test.comparison = kComparisons[Choose(comparison, kComparisons)];
  if (key != left) {
    test.modulus = ReadNumber(left.substr(key.size() + 1));
    if (test.modulus < 1) throw InputError("the number after % must be at least 1");
  }
  const std::string_view other_key = right.substr(0, right.find('+'));
  if (IsNumberTrait(other_key)) {
    test.other_key = other_key;
    if (other_key != right) test.number = ReadNumber(right.substr(other_key.size() + 1));
  } else {
    test.number = ReadNumber(right);
  }
  return test;
}

bool Selection::Test::Holds(const Traits& traits) const {
  if (!traits.Knows(key) || (!other_key.empty() && !traits.Knows(other_key))) return true;
  if (comparison.empty())
    return (traits.Has(key) && !(means_fused && traits.Has(kGraphTrait))) != negated;
  const std::optional<int64_t> value = traits.Number(key);
  const std::optional<int64_t> other = other_key.empty() ? 0 : traits.Number(other_key);
  if (!value || !other) return negated;
  const int64_t left = modulus > 0 ? *value % modulus : *value;
  const int64_t right = *other + number;
  const char outcome = left < right ? '<' : (left > right ? '>' : '=');
  const bool holds =
      comparison == "!=" ? outcome != '=' : comparison.find(outcome) != comparison.npos;
  return holds != negated;
}

Selection::Selection(std::string_view text) {
  if (text.size() > kMaxRecipeLength) {
    throw InputError(fmt::format("a selection of {} characters is past the limit of {}",
                                 text.size(), kMaxRecipeLength));
  }
  const std::string folded = Folded(text);
  std::vector<std::string> spelled;
  for (const std::string_view alternative : Split(folded, ";")) {
    const std::vector<std::string_view> words = Split(alternative, kWhitespace);
    if (words.empty()) continue;
    spelled.push_back(Join(words, " "));
    AllOf& all = alternatives_.emplace_back();
    for (const std::string_view word : words) {
      AnyOf& any = all.emplace_back();
      for (const std::string_view part : Split(word, "|", /*keep_empty=*/true)) {
        try {
          any.push_back(Test::Parse(part));
        } catch (const InputError& error) {
          throw InputError(
              fmt::format("selection '{}': '{}': {}", spelled.back(), part, error.what()));
        }
      }
    }
    SettleGraphWords(all);
  }
  text_ = Join(spelled, "; ");
}

void Selection::SettleGraphWords(AllOf& alternative) {
  const auto needs_graph = [](const Test& test) {
    return test.key.starts_with("form=") ||
           (!test.negated && (test.key == "gru" || test.key.starts_with("motif")));
  };
  if (std::ranges::any_of(alternative,
                          [&](const AnyOf& any) { return std::ranges::all_of(any, needs_graph); }))
    alternative.push_back({{.key = std::string(kGraphTrait)}});
  if (Names(alternative, kGraphTrait)) return;
  for (AnyOf& any : alternative) {
    for (Test& test : any) test.means_fused = test.key == "lstm" || test.key == "rnn";
  }
}

bool Selection::IsValid(std::string_view text) {
  try {
    const Selection selection(text);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

bool Selection::Names(const AllOf& alternative, std::string_view word) {
  const auto is_word = [&](const Test& test) {
    return !test.negated && std::string_view(test.key).substr(0, test.key.find('=')) == word;
  };
  return std::ranges::any_of(alternative,
                             [&](const AnyOf& any) { return std::ranges::any_of(any, is_word); });
}

bool Selection::Names(std::string_view word) const {
  return std::ranges::any_of(alternatives_, [&](const AllOf& all) { return Names(all, word); });
}

bool Selection::Admits(std::string_view op) const {
  const std::vector<std::string_view> ops = OpNames();
  const auto may_hold = [&](const Test& test) {
    return std::ranges::count(ops, test.key) == 0 || (test.key == op) != test.negated;
  };
  const auto any_may = [&](const AnyOf& any) { return std::ranges::any_of(any, may_hold); };
  const auto all_may = [&](const AllOf& all) { return std::ranges::all_of(all, any_may); };
  return alternatives_.empty() || std::ranges::any_of(alternatives_, all_may);
}

bool Selection::Matches(const Traits& traits, std::string_view naming) const {
  const auto all_hold = [&](const AllOf& all) {
    const auto hold_in = [&](const Traits& these) {
      const auto holds = [&](const Test& test) { return test.Holds(these); };
      return std::ranges::all_of(all,
                                 [&](const AnyOf& any) { return std::ranges::any_of(any, holds); });
    };
    if (!naming.empty() && !Names(all, naming)) return false;
    // What is said of an option's valid models need not be true of its invalid ones.
    return Names(all, "invalid") && traits.Has("invalid") ? hold_in(traits.WithIntended())
                                                          : hold_in(traits);
  };
  return alternatives_.empty() || std::ranges::any_of(alternatives_, all_hold);
}

std::string Narrowed(std::string_view scope, std::string_view condition) {
  std::string narrowed;
  for (size_t start = 0; start <= scope.size();) {
    const std::string_view part = scope.substr(start, scope.find(';', start) - start);
    start += part.size() + 1;
    if (part.find_first_not_of(' ') == part.npos) continue;
    narrowed += fmt::format("{}{} {}", narrowed.empty() ? "" : ";", part, condition);
  }
  return narrowed.empty() ? std::string(condition) : narrowed;
}

}  // namespace lockstep
