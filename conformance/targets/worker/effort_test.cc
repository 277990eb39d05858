#include "conformance/targets/protocol/effort.h"

#include <gtest/gtest.h>

#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

const TargetInfo kNative, kEmulated = {.emulated = true},
                          kDevice = {.identity = {{kMaxFootprintKey, "12288"}}},
                          kDeclared = {.identity = {{kReentrantKey, "declared"}}},
                          kAsked = {.identity = {{kReentrantKey, kAskedFor}}};

double TimeoutOf(const std::string& recipe, const TargetInfo& target) {
  return DefaultTimeout(RecipeCase(ParseRecipe(recipe)), target);
}

TEST(DefaultTimeout, IsAMinuteForASmallCase) {
  for (const TargetInfo& target : {kNative, kEmulated, kDevice, kDeclared, kAsked}) {
    EXPECT_EQ(TimeoutOf("add int32 a=7", target), 60);
    EXPECT_EQ(TimeoutOf("lstm float b=2 t=3 i=4 c=5 calls=run,run host=twin", target), 60);
  }
}

TEST(DefaultTimeout, GrowsWithMultiplicationsElementsAndCalls) {
  // Both passes have 3.4 billion multiplications, of which qemu-arm makes 20 million in a second.
  EXPECT_GT(TimeoutOf("lstm float t=800 i=512 c=512", kEmulated), 5 * 170);
  const double once = TimeoutOf("add int8 a=1000x1 b=1000", kEmulated);
  EXPECT_GT(once, 60);
  EXPECT_GT(TimeoutOf("add int8 a=1000x1 b=1000 calls=run,again,again", kEmulated), once);
}

TEST(DefaultTimeout, GoesByTheSizesOfEachCall) {
  Case test = RecipeCase(ParseRecipe("rnn float t=?1 i=256 c=256"));
  EXPECT_EQ(DefaultTimeout(test, kNative), 60);
  test.calls[0].writes[0].value.shape = {1, 1000, 256};
  EXPECT_GT(DefaultTimeout(test, kNative), 70);
}

TEST(DefaultTimeout, IsLongerWhereACaseRunsSlowerOrMoreOften) {
  const std::string plain = "lstm float t=100 i=128 c=128", twin = plain + " host=twin";
  EXPECT_LT(TimeoutOf(plain, kNative), TimeoutOf(plain, kEmulated));
  EXPECT_LT(TimeoutOf(plain, kEmulated), TimeoutOf(plain, kDevice));
  EXPECT_LT(TimeoutOf(plain, kNative), TimeoutOf(twin, kNative));
  EXPECT_LT(TimeoutOf(twin, kNative), TimeoutOf(twin, kDeclared));
  EXPECT_EQ(TimeoutOf(plain, kDeclared), TimeoutOf(plain, kNative));
  EXPECT_EQ(TimeoutOf(plain, kAsked), TimeoutOf(twin, kDeclared));
}

}  // namespace
}  // namespace lockstep
