// Holds the reference to results that other people's code computed.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <set>

#include "base/files.h"
#include "base/words.h"
#include "conformance/judge/judge.h"
#include "conformance/judge/profile_file.h"
#include "models/formats/model_file.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

constexpr int kMaxBytes = 1 << 20;

// Values with the type and shape of `like`.
Array Parse(std::string_view text, const Array& like) {
  const std::vector<std::string_view> words = Split(text, ", \r\n");
  Array array = Array::Zeros(like.type, like.shape);
  EXPECT_EQ(std::ssize(words), array.size());
  for (int64_t at = 0; at < std::min<int64_t>(array.size(), std::ssize(words)); ++at) {
    const std::string word(words[at]);
    if (IsFloat(array.type)) {
      array.Set(at, std::strtof(word.c_str(), nullptr));
    } else {
      array.SetInteger(at, std::stoll(word));
    }
  }
  return array;
}

void ExpectSame(Mode mode, const Array& ours, const Array& theirs) {
  if (!IsFloat(ours.type)) {
    EXPECT_EQ(ours.bytes, theirs.bytes);
  } else if (HasBounds(mode)) {
    for (int64_t at = 0; at < ours.size(); ++at) {
      EXPECT_NEAR(ours.Get(at), theirs.Get(at), 2e-6 * std::max(1.0, std::fabs(ours.Get(at))));
    }
  }
}

// The judge's bounds never look at the reference's float RNN and LSTM, so both are checked.
void CheckPin(const Recipe& recipe, std::span<const std::string_view> outputs,
              const Profile& profile) {
  SCOPED_TRACE(RecipeText(recipe));
  const Case test = RecipeCase(recipe);
  const Expectation expected = Expect(test, profile.arithmetic);
  ASSERT_EQ(outputs.size(), expected.calls.size() * test.model.outputs.size());
  Outcome recorded;
  auto line = outputs.begin();
  for (const CallResult& call : expected.calls) {
    std::vector<Array>& theirs = recorded.calls.emplace_back().outputs;
    for (const Array& ours : call.outputs)
      ExpectSame(recipe.mode, ours, theirs.emplace_back(Parse(*line++, ours)));
  }
  const Verdict verdict = Judge(test, expected, recorded, profile);
  EXPECT_FALSE(verdict.failure) << verdict.failure->message;
}

Profile BuiltIn(const std::string& name) { return LoadProfile(name, "conformance/judge"); }

// Returns the modes that the file pins.
std::set<Mode> CheckPins(const std::string& file, const Profile& profile) {
  const std::string text = ReadTextFile("conformance/judge/pins/" + file, kMaxBytes);
  const std::vector<std::string_view> lines = Split(text, "\r\n");
  std::set<Mode> modes;
  for (auto line = lines.begin() + 1; line != lines.end();) {
    const auto next = std::find_if(line + 1, lines.end(), [](auto at) { return at[0] != ' '; });
    const Recipe recipe = ParseRecipe(*line);
    CheckPin(recipe, {line + 1, next}, profile);
    modes.insert(recipe.mode);
    line = next;
  }
  return modes;
}

TEST(Pins, LiteRtInEveryModeThatItRuns) {
  const std::set<Mode> modes = CheckPins("litert.txt", {});
  EXPECT_EQ(std::ssize(modes), kModeCount - 1);
  EXPECT_FALSE(modes.contains(LOCKSTEP_LSTM_16X8));
}

TEST(Pins, LiteRtOnAArch64) {
  EXPECT_THAT(CheckPins("neon.txt", BuiltIn("litert-neon")),
              testing::ElementsAre(LOCKSTEP_LSTM_INT8, LOCKSTEP_LSTM_STEP_INT8, LOCKSTEP_FC_INT8,
                                   LOCKSTEP_LOGISTIC_INT16, LOCKSTEP_TANH_INT16));
  // Each pin shows a rounding that is NEON's own.
  const std::string text = ReadTextFile("conformance/judge/pins/neon.txt", kMaxBytes);
  for (const std::string_view line : Split(text, "\r\n")) {
    if (!line.starts_with("lstm")) continue;
    const Case test = RecipeCase(ParseRecipe(line));
    const auto outputs = [&](const reference::Arithmetic& arithmetic) {
      std::vector<Array> all;
      for (const CallResult& call : Expect(test, arithmetic).calls) all.push_back(call.outputs[0]);
      return all;
    };
    EXPECT_FALSE(outputs({}) == outputs({.neon_lstm = true})) << line;
  }
}

TEST(Pins, Micro) {
  EXPECT_TRUE(CheckPins("micro.txt", BuiltIn("micro")).contains(LOCKSTEP_LSTM_16X8));
}

TEST(Pins, Xnnpack) {
  EXPECT_TRUE(CheckPins("xnnpack.txt", BuiltIn("xnnpack")).contains(LOCKSTEP_ADD_INT8));
}

TEST(Pins, SeanetGoldenFiles) {
  const char* models = std::getenv("LOCKSTEP_MODELS");
  ASSERT_NE(models, nullptr) << "LOCKSTEP_MODELS is not set";
  for (const char* number : {"0", "1", "5", "9", "16"}) {
    const std::string stem = std::string(models) + "/public/tflm_seanet_add" + number;
    Case test = {.model = ModelFile(stem + ".tflite").Load(0), .calls = {{}}};
    const auto read = [&](const std::string& role, int tensor) {
      return Parse(ReadTextFile(stem + "_" + role + "_int16.csv", kMaxBytes),
                   {LOCKSTEP_INT16, test.model.tensors[tensor].shape});
    };
    for (const int position : {0, 1}) {
      const int tensor = test.model.inputs[position];
      test.calls[0].writes.push_back({tensor, read("input" + std::to_string(position), tensor)});
    }
    EXPECT_TRUE(Expect(test, {}).calls.at(0).outputs[0] == read("golden", test.model.outputs[0]))
        << stem;
  }
}

}  // namespace
}  // namespace lockstep
