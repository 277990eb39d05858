#include "models/recipe/recipe.h"

#include <gtest/gtest.h>

#include <set>

#include "base/error.h"
#include "models/ops/validate.h"

namespace lockstep {
namespace {

std::string Canonical(std::string_view text) { return RecipeText(ParseRecipe(text)); }

TEST(Recipe, HasOneSpelling) {
  const std::string lstm =
      "lstm hybrid-asym b=2 t=5 i=17 c=9 o=4 time_major peephole values=ties seed=7";
  EXPECT_EQ(Canonical(lstm), lstm);
  EXPECT_EQ(Canonical("\xef\xbb\xbf LSTM Hybrid-Asym seed=07 peephole\tvalues=TIES act=tanh "
                      "time_major o=4 c=9 i=17 t=5 b=2 calls=run\r\n\r\n"),
            lstm);
  EXPECT_EQ(Canonical("add int8 a=[2,?1,3] b=[]"), "add int8 a=2x?x3 b=scalar seed=0");
  EXPECT_EQ(Canonical("add int8 a=?4"), "add int8 a=?4 b=?4 seed=0");
  EXPECT_EQ(Canonical("lstm float cell_clip=1e-1"),
            "lstm float b=1 t=1 i=1 c=1 cell_clip=0.1 seed=0");
}

TEST(Recipe, AWrongOneNamesTheCause) {
  const std::pair<std::string, const char*> kCases[] = {
      {"", "add, rnn, lstm"},
      {"conv float", "'conv' is not one of"},
      {"lstm", "comes a mode"},
      {"rnn int8", "hybrid-asym"},
      {"add int8", "needs a shape"},
      {"add int8 a=2x3 b=4", "[2,3] and [4] cannot be broadcast"},
      {"add int8 a=2 a=3", "given twice"},
      {"add int8 a=2xx3", "is not a size"},
      {"add int8 a=-1", "negative"},
      {"add int8 a=1x1x1x1x1x1x1x1x1", "rank 9"},
      {"add int8 a=3 b=2x3 in_place=a", "in_place=a needs"},
      {"add int16-shift a=2x3 b=3", "cannot broadcast"},
      {"add int8 a=2 peephole", "peephole needs an LSTM"},
      {"add int8 a=100000x100000", "the limit is"},
      {"add int8 a=100000x1 b=1x100000", "the limit is"},
      {"add int8 a=99999999999", "past the limit"},
      {"add int8 a=1 skip_a=2000000", "0 to 1048576"},
      {"rnn float c=0", "at least 1"},
      {"rnn float colour=red", "unknown word"},
      {"rnn float time_major=no", "takes no value"},
      {"rnn float calls=run,resize", "for resize"},
      {"rnn float i=70000", "past the limit"},
      {"lstm float c=2000 i=2000 t=30000", "multiplications"},
      {"lstm float cell_clip=nan", "finite"},
      {"lstm float o=0", "at least 1"},
      {"lstm float o=-2", "at least 1"},
      {"lstm float c=3 o=2 diagonal", "o equal to c"},
      {"lstm int8 cifg cell_scale=-16", "from -15 to -9"},
      {"lstm int8 cell_scale=-21", "from -20"},
      {"lstm 16x8 cifg", "other than 16x8"},
      {"lstm float invalid=nothing", "a defect of this mode"},
      {std::string(5000, 'a'), "past the limit"}};
  for (const auto& [text, cause] : kCases) {
    try {
      ParseRecipe(text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

TEST(Recipe, EveryGateHasItsOwnWeightsAndScales) {
  const Case test = RecipeCase(ParseRecipe("lstm int8 i=4 c=4 peephole layer_norm"));
  const CellInputs& cell = Info(Op::kLstm).cells[0];
  std::set<float> scales;
  std::set<Bytes> weights;
  for (int position = cell.w[0]; position <= cell.r[3]; ++position) {
    scales.insert(test.model.Input(position)->scale());
    weights.insert(*test.model.Input(position)->data);
  }
  EXPECT_EQ(scales.size(), 8);
  EXPECT_EQ(weights.size(), 8);
}

TEST(Recipe, SkipsCutOnePairOutOfALongerCase) {
  const auto whole = RecipeCase(ParseRecipe("add int32 a=9 values=cancel")).calls[0].writes;
  const auto cut =
      RecipeCase(ParseRecipe("add int32 a=1 skip_a=7 skip_b=3 values=cancel")).calls[0].writes;
  EXPECT_EQ(cut[0].value.GetInteger(0), whole[0].value.GetInteger(7));
  EXPECT_EQ(cut[1].value.GetInteger(0), whole[1].value.GetInteger(3));
}

TEST(Recipe, UnknownDimensionsReachTheSignatureAndResize) {
  const Case test = RecipeCase(ParseRecipe("rnn float b=2 t=?4 i=3 c=5 calls=run,resize"));
  EXPECT_EQ(test.model.tensors[test.model.outputs[0]].signature, (Shape{2, kUnknown, 5}));
  EXPECT_EQ(test.calls[0].writes[0].value.shape, (Shape{2, 4, 3}));
  EXPECT_NE(test.calls[1].writes[0].value.shape[1], 4);
  EXPECT_TRUE(Validate(test.model).empty());
}

TEST(Array, HalvesRoundToEven) {
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const float value = HalfToFloat(bits);
    ASSERT_EQ(FloatToHalf(value), bits);
    ASSERT_EQ(FloatToHalf(-value), bits | 0x8000);
    const float tie = (value + (bits == 0x7bff ? 65536 : HalfToFloat(bits + 1))) / 2;
    ASSERT_EQ(FloatToHalf(tie), bits + bits % 2);
  }
  EXPECT_EQ(HalfToFloat(0x3c00), 1);
  EXPECT_EQ(HalfToFloat(0x0001), 0x1p-24f);
  EXPECT_EQ(HalfToFloat(0x7bff), 65504);
}

}  // namespace
}  // namespace lockstep
