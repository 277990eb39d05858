#include "conformance/cases/select/selection.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

bool Selects(const char* selection, const char* recipe) {
  return Selection(selection).Matches(TraitsOf(RecipeCase(ParseRecipe(recipe))));
}

TEST(Selection, MatchesTraits) {
  const char* lstm = "lstm int8 b=2 t=?3 i=5 c=9 o=4 peephole values=ties calls=warm,resize";
  for (const char* selection :
       {"", "lstm", "LSTM  Int8\r\n", "peephole o!=c", "o<c c=9", "c>o+4", "c%8=1",
        "c%3=0 c>=9 c<=9", "add; lstm !cifg", "cifg|projection", "values=ties act!=relu",
        "warm carry resize unknown", "!shift>=16", "cell_scale=-12 quantized calls=2"}) {
    EXPECT_TRUE(Selects(selection, lstm)) << selection;
  }
  for (const char* selection :
       {"add", "lstm cifg", "o=c", "c>o+5", "c>9", "c%8=0", "!peephole", "hybrid",
        "reset|new_weights|fed_weights", "shift<16", "values=tiny", "c=90"}) {
    EXPECT_FALSE(Selects(selection, lstm)) << selection;
  }
  EXPECT_TRUE(Selects("broadcast scalar const rank=2 elements=6 bytes=52",
                      "add float32 a=2x3 b=scalar const=b"));
  EXPECT_TRUE(Selects("shift>=16 unusual !broadcast", "add int16-shift a=4 scales=far"));
  EXPECT_TRUE(Selects("add invalid invalid=shapes", "add int8 a=4 invalid=shapes"));
}

TEST(Selection, SeesAnInvalidModelsOptionsOnlyBesideTheWordInvalid) {
  const char* fed = "birnn float b=2 fed_weights invalid=r-rows";
  EXPECT_TRUE(Selects("birnn fed_weights b=2 invalid=r-rows", fed));
  EXPECT_TRUE(Selects("invalid fed_weights", fed));
  EXPECT_FALSE(Selects("invalid fed_weights", "birnn float invalid=r-rows"));
  EXPECT_FALSE(Selects("birnn fed_weights; add invalid", fed));
  EXPECT_TRUE(Selects("birnn !fed_weights", fed));
}

TEST(Selection, TellsTheBlockThatABroadcastRepeatsOfAConstant) {
  EXPECT_TRUE(Selects("const_block=0", "add float32 a=2x0 b=1x0 const=b"));
  EXPECT_TRUE(Selects("const_block=6", "add float32 a=2x3 b=5x2x3 const=a"));
  EXPECT_TRUE(Selects("const_block=1", "add float32 a=0x2 b=0x1 const=b"));
  EXPECT_FALSE(Selects("const_block>=0", "add float32 a=2x0 b=1x0 const=a"));
  EXPECT_FALSE(Selects("const_block>=0", "add float32 a=2x0 b=2x0 const=b"));
}

TEST(Selection, TellsAClipBelowOneCode) {
  EXPECT_TRUE(Selects("cell_clip_codes=0", "lstm 16x8 cell_clip=0.0002 cell_scale=-12"));
  EXPECT_TRUE(Selects("cell_clip_codes=1", "lstm-step int8 cell_clip=0.0003 cell_scale=-12"));
  EXPECT_TRUE(Selects("proj_clip_codes=0", "lstm int8 c=3 o=2 proj_clip=0.00001"));
  for (const char* recipe :
       {"lstm int8", "lstm float cell_clip=0.0002", "lstm int8 proj_clip=0.00001"})
    EXPECT_FALSE(Selects("cell_clip_codes=0|proj_clip_codes=0", recipe)) << recipe;
}

TEST(Selection, RefusesWhatItDoesNotKnow) {
  for (const char* selection :
       {"peepholes", "act=gelu", "c=>4", "c>x", "c>o+", "c%0=1", "c", "a||b", "sum/beyond", "!"}) {
    EXPECT_THROW(Selection{selection}, InputError) << selection;
  }
}

}  // namespace
}  // namespace lockstep
