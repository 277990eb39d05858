#include "conformance/report/vocabulary.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "conformance/judge/tally.h"
#include "models/recipe/generator.h"

namespace lockstep {
namespace {

Report FailuresOfEveryMode() {
  Report report;
  Random random(1);
  for (const ModeInfo& info : kModes) {
    for (int drawn = 0; drawn < 10; ++drawn) {
      Traits traits = TraitsOf(RecipeCase(RandomRecipe(Chooser::From(random), info.mode)));
      for (const char* situation : {"sum/above", "sum/below"}) {
        if (random.OneIn(2)) traits.Add(situation);
      }
      report.cases.push_back(
          {.traits = traits, .verdicts = {FailedVerdict({FailureKind::kValue, "wrong"})}});
    }
  }
  return report;
}

TEST(Vocabulary, EachWordHoldsTheCasesThatItSelects) {
  const Report report = FailuresOfEveryMode();
  const std::vector<Word> words = Vocabulary(report);
  ASSERT_EQ(std::ranges::count(words, "sum/above|sum/below", &Word::text), 1);
  for (const Word& word : words) {
    const Selection selection(word.text);
    int64_t selected = 0;
    for (size_t index = 0; index < report.cases.size(); ++index) {
      const Traits& traits = report.cases[index].traits;
      ASSERT_EQ(word.cases.Has(index), selection.Matches(traits))
          << word.text << " on " << traits.text();
      selected += word.cases.Has(index);
    }
    EXPECT_EQ(word.cases.Count(), selected) << word.text;
    EXPECT_EQ(FewCases(word.cases).CountIn(words[0].cases), word.cases.CountIn(words[0].cases));
  }
}

}  // namespace
}  // namespace lockstep
