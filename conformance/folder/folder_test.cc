// Case folders, exports and the files: target.
#include <gtest/gtest.h>

#include <filesystem>

#include "base/files.h"
#include "base/testing.h"
#include "conformance/folder/case_folder.h"
#include "conformance/folder/export.h"
#include "conformance/folder/files_target.h"
#include "models/formats/npy.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

Case Make(const char* recipe) { return RecipeCase(ParseRecipe(recipe)); }
FolderExtras Answers(const Case& test) { return RightAnswers(test, Expect(test, {}), {}); }

class Folder : public testing::Test {
 protected:
  void SetUp() override { fs::remove_all(root_); }

  void Edit(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = ReadTextFile(dir_ + file, 1 << 20);
    WriteFile(dir_ + file, text.replace(text.find(from), from.size(), to));
  }

  Status Check(const Case& test) const {
    return Judge(test, Expect(test, {}), OpenFilesTarget(dir_)->Run(test), {}).status;
  }

  const std::string root_ = testing::TempDir() + "folders/";
  const std::string dir_ = root_ + "case/";
};

TEST_F(Folder, RoundTrips) {
  for (const char* recipe : {
           "add float16 a=2x3 b=3 in_place=a memory=odd values=nonfinite",
           "add int64 a=?2x0 b=scalar const=b calls=run,resize",
           "rnn hybrid-asym b=2 t=?2 i=3 c=2 fed_weights calls=run,weights,resize,reset,warm",
           "lstm int8 b=1 t=2 i=3 c=4 o=2 layer_norm host=arena",
           "lstm float b=1 t=2 i=3 c=4 invalid=rank-2-input",
           "bilstm float b=2 t=2 i=3 c=4 aux calls=warm,run",
           "birnn hybrid-sym b=2 t=2 i=3 c=4 merge_outputs",
           "lstm-step int8 b=2 i=3 c=4",
       }) {
    Case test = Make(recipe);
    FolderExtras extras = Answers(test);
    extras.actual = extras.expected;
    if (test.model.op == Op::kRnn) extras.actual[0].states[0].reset();
    extras.explanation = "<b>\"\x1b[31m";
    extras.details = {{"target", "port:x.so"}};
    extras.format = test.model.op == Op::kAdd ? FileFormat::kCircle : FileFormat::kTflite;
    WriteCaseFolder(dir_, test, extras);

    const CaseFolder read = ReadCaseFolder(dir_);
    EXPECT_EQ(read.origin, std::exchange(test.name, dir_));
    EXPECT_TRUE(read.test == test) << recipe;
    EXPECT_TRUE(read.extras == extras) << recipe;
    EXPECT_EQ(ReadTextFile(dir_ + "README.txt", 1 << 20).find('\x1b'), std::string::npos);
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(root_), {}), 1);
}

TEST_F(Folder, NeverReplacesOtherFiles) {
  const Case test = Make("add int8 a=2 b=2");
  WriteCaseFolder(dir_, test, {});
  WriteFile(dir_ + "notes.txt", "mine");
  EXPECT_TRUE(Refuses([&] { WriteCaseFolder(dir_, test, {}); }, "already holds notes.txt"));
  EXPECT_TRUE(Refuses([&] { Export{dir_}; }, "already holds"));
  EXPECT_TRUE(Refuses([&] { WriteCaseFolder(dir_ + "notes.txt", test, {}); }, "Not a directory"));
  Export(root_ + "unfinished").Add(test, {});
  EXPECT_EQ(std::distance(fs::directory_iterator(root_), {}), 1);
  EXPECT_EQ(ReadTextFile(dir_ + "notes.txt", 4), "mine");
}

TEST_F(Folder, RefusesAManifestThatDoesNotFitItsModel) {
  const std::string rows[][3] = {
      {"\"format\": 1", "\"format\": 2", "needs a later Lockstep"},
      {"{", "[", "manifest.json: "},
      {"\"tensor\": 0", "\"tensor\": 1", "does not write the input tensor 0"},
      {"\"tensor\": 0", "\"tensor\": -1", "whole number"},
      {"call0_tensor0.npy", "call0_expected.npy", "is int8[2,1], but gets int8[2,3]"},
      {"call0_tensor0.npy", "../case/call0_tensor0.npy", "plain name"},
      {"call0_tensor0.npy", "absent.npy", "No such file"},
      {"\"in_place\": null", "\"in_place\": 0", "in_place must name"},
      {"\"end\"", "\"middle\"", "placement"},
      {"\"labels\": ",
       "\"labels\": " + std::string(200000, '[') + std::string(200000, ']') + ", \"x\": ",
       "manifest.json: "},
  };
  const Case test = Make("add int8 a=2x1 b=3");
  for (const auto& [from, to, cause] : rows) {
    WriteCaseFolder(dir_, test, Answers(test));
    Edit("manifest.json", from, to);
    EXPECT_TRUE(Refuses([&] { ReadCaseFolder(dir_); }, cause));
    fs::remove_all(dir_);
  }
  WriteCaseFolder(dir_, Make("add int8 a=2 b=2 invalid=shapes"), {});
  Edit("manifest.json", "\"invalid=", "\"");
  EXPECT_TRUE(Refuses([&] { ReadCaseFolder(dir_); }, "the model is invalid"));
}

TEST_F(Folder, ListsDamagedFoldersAndSkipsHiddenOnes) {
  const Case test = Make("add int8 a=2 b=2");
  for (const char* name : {"b/deep", "a", ".half-written"}) WriteCaseFolder(root_ + name, test, {});
  fs::remove(root_ + "a/manifest.json");
  const std::vector<CaseSource> sources = FolderCases(root_);
  ASSERT_EQ(sources.size(), 2u);
  EXPECT_NE(sources[0].problem, "");
  EXPECT_EQ(sources[1].Make().name, root_ + "b/deep");
  fs::create_directory(dir_);
  EXPECT_TRUE(Refuses([&] { FolderCases(dir_); }, "no case folder"));
}

TEST(RightAnswers, BoundShortFloatCasesTightly) {
  for (const char* recipe :
       {"lstm float b=2 t=2 i=3 c=4 o=2 time_major calls=run,run,reset,warm",
        "rnn hybrid-sym b=2 t=3 i=5 c=3", "birnn float b=2 t=3 i=2 c=3 bw_c=2 aux aux_i=4"}) {
    const FolderExtras extras = Answers(Make(recipe));
    ASSERT_EQ(extras.bounds.size(), extras.expected.size()) << recipe;
    for (size_t call = 0; call < extras.bounds.size(); ++call) {
      const Array &lower = extras.bounds[call].lower.back(),
                  &upper = extras.bounds[call].upper.back();
      for (int at = 0; at < lower.size(); ++at) {
        const double y = extras.expected[call].outputs.back().Get(at);
        EXPECT_TRUE(lower.Get(at) <= y && y <= upper.Get(at)) << recipe;
        EXPECT_LT(upper.Get(at) - lower.Get(at), 1e-3) << recipe;
      }
    }
  }
  EXPECT_TRUE(Answers(Make("rnn float b=1 t=200 i=8 c=64")).bounds.empty());
}

TEST_F(Folder, FilesPassOnlyWithRightOutputsOfTheSameCase) {
  const Case test = Make("lstm int8 b=1 t=2 i=3 c=4 calls=run,run");
  const FolderExtras answers = Answers(test);
  Export exported(dir_);
  exported.Add(test, answers);
  exported.Finish();
  const std::string folder = dir_ + "000001-lstm/";

  EXPECT_EQ(Check(test), Status::kFail);
  WriteNpy(folder + "output0.npy", answers.expected[0].outputs[0]);
  EXPECT_EQ(Check(test), Status::kFail);
  WriteNpy(folder + "output1.npy", answers.expected[0].outputs[0]);
  EXPECT_EQ(Check(test), Status::kFail);
  WriteNpy(folder + "output1.npy", answers.expected[1].outputs[0]);
  EXPECT_EQ(Check(test), Status::kPass);
  EXPECT_EQ(Check(ReadFolderCase(folder)), Status::kPass);
  WriteNpy(folder + "output1_c.npy", *answers.expected[0].states[1]);
  EXPECT_EQ(Check(test), Status::kFail);
  WriteNpy(folder + "output1_c.npy", *answers.expected[1].states[1]);
  EXPECT_EQ(Check(test), Status::kPass);

  EXPECT_EQ(Check(Make("add int8 a=2 b=2")), Status::kUnsupported);
  WriteNpy(folder + "call1_tensor0.npy", test.calls[0].writes[0].value);
  EXPECT_EQ(Check(test), Status::kFail);
  WriteNpy(folder + "call1_tensor0.npy", test.calls[1].writes[0].value);
  WriteFile(folder + "unsupported.txt", "no LSTM\r\n");
  EXPECT_EQ(Check(test), Status::kFail) << "one of the two is stale";
  for (const char* output : {"output0.npy", "output1.npy", "output1_c.npy"})
    fs::remove(folder + output);
  EXPECT_EQ(Check(test), Status::kUnsupported);
  fs::remove_all(folder);
  EXPECT_EQ(Check(test), Status::kFail);

  WriteFile(dir_ + "target.json", R"({"format": 1, "scope": "add", "chip": "M55"})");
  EXPECT_EQ(OpenFilesTarget(dir_)->info().scope, "add");
  EXPECT_TRUE(Refuses([&] { OpenFilesTarget(root_ + "absent"); }, "No such file"));
}

}  // namespace
}  // namespace lockstep
