#include "conformance/cases/model/model_cases.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "base/files.h"
#include "base/testing.h"
#include "conformance/judge/judge.h"
#include "models/formats/npy.h"
#include "models/formats/tflite_writer.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

constexpr char kDynamic[] = "models/samples/lstm_dynamic_time.tflite";

std::string SaveModel(const char* recipe) {
  const std::string path = testing::TempDir() + "a#1 b.tflite";
  WriteFile(path, WriteModel(RecipeCase(ParseRecipe(recipe)).model));
  return path;
}

// Right outputs must be a pass: `inconclusive` would mean that the inputs do not suit the operator.
void ExpectConclusive(const std::string& path) {
  for (const CaseSource& source : ModelCases(path, 3)) {
    ASSERT_EQ(source.problem, "");
    const Case test = source.Make();
    const Expectation expected = Expect(test, {});
    const Verdict verdict = Judge(test, expected, {.calls = expected.calls}, {});
    EXPECT_EQ(StatusName(verdict.status), "pass") << source.name << ": " << verdict.note;
    EXPECT_GE(test.calls.size(), 2u);
    EXPECT_TRUE(ModelCaseNamed(source.name).Make() == test) << source.name;
  }
}

TEST(ModelCases, AreConclusiveAndReplayByName) {
  for (const auto& sample : std::filesystem::directory_iterator("models/samples")) {
    if (sample.path().extension() == ".tflite") ExpectConclusive(sample.path());
  }
  for (const char* recipe :
       {"lstm int8 b=2 t=?3 i=9 c=8 o=4 proj_bias peephole layer_norm fed_weights",
        "lstm hybrid-u8-sym b=?2 t=3 i=9 c=8 fed_weights", "lstm 16x8 b=2 t=3 i=9 c=8 fed_weights",
        "rnn float b=2 t=?3 i=9 c=8 time_major fed_weights", "add int64 a=?2x?1x3 b=?2x4x?3",
        "add int16-shift a=?4x3 b=?4x3", "add float16 a=?4 same act=relu6",
        "fc int8 b=?2 i=9 c=8 per_channel", "fc hybrid-asym b=2 i=9 c=8 fed_weights",
        "mul int32 a=?2x3", "sub int8 a=4 b=1 const=b", "tanh int16 a=?9",
        "quantize int8 a=3x4 axis=1", "dequantize uint8 a=9"}) {
    SCOPED_TRACE(recipe);
    ExpectConclusive(SaveModel(recipe));
  }
}

TEST(ModelCases, ResizeOnlyUnknownDimensions) {
  const std::vector<CaseSource> sources = ModelCases(kDynamic, 0);
  ASSERT_EQ(sources.size(), 4u);
  const std::vector<Call> calls = sources[3].Make().calls;
  const auto shape = [&](int call) { return calls.at(call).writes.at(0).value.shape; };
  EXPECT_EQ(shape(1), (Shape{1, shape(1)[1], 7}));
  EXPECT_LT(shape(0)[1], shape(1)[1]);
  EXPECT_GT(shape(1)[1], shape(2)[1]);
  EXPECT_FALSE(ModelCases(kDynamic, 1)[0].Make().calls == sources[0].Make().calls);
}

TEST(ModelCases, TakeTheUsersInputs) {
  const std::string x = testing::TempDir() + "x#0.0:.npy";
  const Array value = Array::Zeros(LOCKSTEP_FLOAT32, {1, 12, 7});
  WriteNpy(x, value);
  const CaseSource source = ModelCasesWithInputs(kDynamic, {x}).at(0);
  EXPECT_EQ(source.Make().calls.at(0).writes.at(0).value, value);
  EXPECT_TRUE(ModelCaseNamed(source.name).Make() == source.Make());
  WriteNpy(x, Array::Zeros(LOCKSTEP_FLOAT32, {12, 8}));
  EXPECT_TRUE(Refuses([&] { ModelCasesWithInputs(kDynamic, {x}); }, "'x' (float32[1,?,7])"));
}

TEST(ModelCases, ExplainBadNamesAndOperators) {
  const std::string path = kDynamic;
  EXPECT_FALSE(IsModelCaseName(path));
  EXPECT_TRUE(Refuses([&] { ModelCaseNamed(path + "#3.0"); }, "checks no operator at 3.0"));
  for (const char* tail : {"#0.0:", "#0.0:wide", "#0.0:wide:-1", "#0.0:wide:1x", "#0.0:tame:1"}) {
    EXPECT_TRUE(Refuses([&] { ModelCaseNamed(path + tail); }, "is named PATH#"));
  }
  const std::vector<CaseSource> sources =
      ModelCases(SaveModel("add int8 a=2 b=2 invalid=shapes"), 0);
  ASSERT_EQ(sources.size(), 1u);
  EXPECT_EQ(sources[0].problem, "ADD is invalid: the shapes [2,3] and [2,4] cannot be broadcast");
}

}  // namespace
}  // namespace lockstep
