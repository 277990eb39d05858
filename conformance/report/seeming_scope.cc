#include "conformance/report/seeming_scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/words.h"
#include "conformance/judge/uptake.h"

namespace lockstep {
namespace {

using Cases = std::vector<const Traits*>;

constexpr int kMaxScopeWords = 6;

// Words that may hold for all of the cases, the plainest first.
std::vector<std::string> Candidates(const Cases& taken) {
  std::vector<std::string> words;
  for (const std::string_view flag : FlagTraits())
    words.insert(words.end(), {fmt::format("!{}", flag), std::string(flag)});
  for (const std::string_view name : kActivationNames)
    words.insert(words.end(), {fmt::format("act={}", name), fmt::format("act!={}", name)});
  for (const std::string_view key : kNumberTraits) {
    int64_t low = INT32_MAX, high = INT32_MIN, divisor = 0;
    for (const Traits* traits : taken) {
      const int64_t value = traits->Number(key).value_or(0);
      low = std::min(low, value), high = std::max(high, value), divisor = std::gcd(divisor, value);
    }
    if (high > INT32_MAX) continue;
    words.insert(words.end(), {fmt::format("{}={}", key, low), fmt::format("{}<={}", key, high),
                               fmt::format("{}>={}", key, low)});
    if (divisor > 1) words.push_back(fmt::format("{}%{}=0", key, divisor));
  }
  return words;
}

// Adds, again and again, the word that leaves out most of the declined cases.
std::string Conditions(const Cases& taken, Cases declined) {
  const auto count = [](const Selection& word, const Cases& cases) {
    return std::ranges::count_if(cases, [&](const Traits* each) { return word.Matches(*each); });
  };
  std::vector<Selection> words;
  for (const std::string& text : Candidates(taken)) {
    if (Selection word(text); count(word, taken) == std::ssize(taken)) words.push_back(word);
  }
  std::string conditions;
  for (int added = 0; added < kMaxScopeWords && !words.empty(); ++added) {
    const Selection& best = *std::ranges::min_element(
        words, {}, [&](const auto& word) { return count(word, declined); });
    if (std::erase_if(declined, [&](const Traits* each) { return !best.Matches(*each); }) == 0)
      break;
    conditions += ' ' + best.text();
  }
  return conditions;
}

}  // namespace

std::string SeemingScope(const Report& report, size_t target) {
  std::map<Mode, Cases> taken, declined;
  for (const CaseResults& results : report.cases) {
    const Verdict& verdict = results.verdicts[target];
    if (!results.mode || !Uptake::ShowsChoice(verdict)) continue;
    (verdict.status == Status::kUnsupported ? declined : taken)[*results.mode].push_back(
        &results.traits);
  }
  std::vector<std::string> parts;
  for (const auto& [mode, cases] : taken)
    parts.push_back(ModeName(mode) + Conditions(cases, declined[mode]));
  return Join(parts, "; ");
}

}  // namespace lockstep
