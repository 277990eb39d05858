// Profiles and waivers: reading them, and what they do to a verdict.
#include <gtest/gtest.h>

#include <algorithm>

#include "base/files.h"
#include "base/testing.h"
#include "conformance/judge/profile_file.h"
#include "conformance/judge/solved_case.h"
#include "conformance/report/report.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

const std::string kShare = "conformance/judge";  // it has the folder of profiles
const std::string kFile = testing::TempDir() + "/mine.toml";

Profile ProfileFrom(std::string_view text) {
  WriteFile(kFile, text);
  return LoadProfile(kFile, kShare);
}

std::vector<Waiver> WaiversFrom(std::string_view text) {
  WriteFile(kFile, text);
  return LoadWaivers(kFile);
}

TargetRecord RecordWith(const std::string& waiver) {
  WriteFile(kFile, "[[waiver]]\nid = 'W'\nreason = 'why'\n" + waiver);
  return TargetRecord::Load({.name = "mine", .waivers = kFile}, {}, kShare);
}

// A right kernel of the single-rounding kind, and so off by one under the default profile.
struct SingleRounding : Target {
  const TargetInfo& info() const override { return about; }
  Outcome Run(const Case& test) override {
    return {.calls = Expect(test, {.single_rounding = true}).calls};
  }
  void Restart() override { ++restarts; }

  Verdict Try(const TargetRecord& record) { return solved.Run(record, *this); }

  TargetInfo about;
  SolvedCase solved{RecipeCase(ParseRecipe("add int16 a=256x256 values=sweep")), {}};
  int restarts = 0;
};

TEST(Profile, ReadsAFileAsEditorsSaveIt) {
  const Profile clean = ProfileFrom("single_rounding = true\nfloat_bits = 11\n");
  EXPECT_EQ(clean, (Profile{.name = "mine", .arithmetic = {true}, .float_bits = 11}));
  EXPECT_EQ(ProfileFrom("\xEF\xBB\xBF\r\nSingle_Rounding = true \r\n\r\nfloat_bits = 11"), clean);
  EXPECT_EQ(ProfileFrom(""), Profile{.name = "mine"});
}

TEST(Profile, ExtendsAnotherAndMayTakeAKeyBack) {
  EXPECT_EQ(
      ProfileFrom(
          "extends = 'Micro'\nint16_shift_path = true\nsingle_rounding = true\nfc = 'LiteRT'"),
      (Profile{.name = "mine", .arithmetic = {.single_rounding = true, .micro_lstm = true}}));
}

TEST(Profile, BuiltInOnesRoundTrip) {
  EXPECT_EQ(LoadProfile("LiteRT", kShare), Profile());
  for (const Profile& profile : BuiltInProfiles(kShare)) {
    EXPECT_EQ(ParseProfile(ProfileText(profile), "other.toml"), profile) << profile.name;
  }
}

TEST(Profile, RefusesABadFileByLineAndCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"\nfloat_bits = ", "mine.toml:2: "},
           {"\nsingle_roundng = true", "mine.toml:2: 'single_roundng' is not a key"},
           {"single_rounding = 1", "must be true or false"},
           {"add_tolerance = 2", "from 0 to 1"},
           {"float_bits = 10.5", "whole number"},
           {"activation_error = nan", "must be a number"},
           {"float_bits = 9\nFloat_Bits = 10", "given twice"},
           {"value_format = 'half'", "'half' is not one of float32, float16"},
           {"sum_format = 'float16'", "must be float32, or the same as value_format"},
           {"extends = 'float16'\nfloat_bits = 11", "mine.toml:2: 'float_bits' does not go with"},
           {"extends = 'mikro'", "mine.toml:1: 'extends' is wrong: no profile 'mikro'"},
           {"extends = ''", "must name a profile"},
           {"extends = 'gone.toml'", "names no file"},
           {"extends = './mine.toml'", "leads in a circle"},
           {"format = 2", "later version"}}) {
    EXPECT_TRUE(Refuses([&] { ProfileFrom(text); }, cause));
  }
  EXPECT_TRUE(Refuses([] { LoadProfile("mikro", kShare); }, "micro, onert"));
}

TEST(Profile, IsNamedByAFailureThatItWouldPass) {
  SingleRounding target;
  const Verdict verdict = target.Try(TargetRecord::Load({}, {}, kShare));
  ASSERT_EQ(verdict.status, Status::kFail);
  EXPECT_EQ(std::ranges::count(verdict.failure->passing_profiles, "single-rounding"), 1);
  EXPECT_EQ(std::ranges::count(verdict.failure->passing_profiles, "micro"), 0);
  EXPECT_EQ(target.Try(TargetRecord::Load({}, {"single-rounding"}, kShare)).status, Status::kPass);
}

TEST(Scope, ALaterOperatorGoesOnlyToATargetThatNamesIt) {
  const auto takes = [](std::optional<std::string> scope, const char* recipe) {
    return TargetRecord({.scope = std::move(scope)})
        .Takes(TraitsOf(RecipeCase(ParseRecipe(recipe))));
  };
  for (const char* recipe : {"bilstm float c=3", "bilstm float invalid=w-width"}) {
    EXPECT_FALSE(takes(std::nullopt, recipe));
    for (const char* scope : {"", "float", "!add", "lstm", "!bilstm", "birnn; float"})
      EXPECT_FALSE(takes(scope, recipe)) << scope;
    for (const char* scope : {"bilstm", "add; lstm|bilstm float"})
      EXPECT_TRUE(takes(scope, recipe)) << scope;
  }
  EXPECT_FALSE(takes("float; bilstm c>3", "bilstm float c=3"));
  EXPECT_TRUE(takes(std::nullopt, "lstm float"));
}

TEST(Waivers, ReadAFileAsEditorsSaveItAndRoundTrip) {
  const std::string clean = WaiversText(WaiversFrom(
      "[[waiver]]\nreason = 'a \"b\"'\ncases = 'add int8'\nfailure = ['value']\nmax_error = 1"));
  EXPECT_NE(clean.find("max_error = 1"), clean.npos);
  EXPECT_EQ(WaiversText(WaiversFrom("\xEF\xBB\xBF[[Waiver]]\r\n\r\nReason = 'a \"b\"'\r\ncases = "
                                    "'ADD  int8'\r\nfailure = 'Value'\r\nmax_error = 1.0\r\n")),
            clean);
  EXPECT_EQ(WaiversText(WaiversFrom(clean)), clean);
}

TEST(Waivers, RefuseABadFileByLineAndCause) {
  const std::string good = "[[waiver]]\nreason = 'why'\ncases = 'add'\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[[waiver]\n", "mine.toml:1: "},
           {good + "[[waiver]]\ncases = 'add'", "mine.toml:4: 'reason' is required"},
           {"[[waiver]]\nreason = ' '\ncases = 'add'", "'reason' is required"},
           {"[[waiver]]\nreason = 'why'", "'cases' is required"},
           {"[[waiver]]\nreason = 'why'\ncases = 'peepholes'", "unknown word"},
           {good + "target = 'avx2'", "mine.toml:4: 'target' is not a key"},
           {good + "failure = 'wrong'", "'failure' is wrong"},
           {good + "targets = []", "at least one"},
           {good + "id = 'a'\n" + good + "id = 'a'", "earlier waiver"},
           {"[waiver]\nreason = 'why'", "[[waiver]]"},
           {"[[waivers]]\nreason = 'why'", "'waivers' is not a key"}}) {
    EXPECT_TRUE(Refuses([&] { WaiversFrom(text); }, cause));
  }
}

TEST(Waivers, CoverOnlyWhatTheySay) {
  SingleRounding target;
  for (const char* waiver :
       {"cases = 'add int16'", "cases = 'add'\ntargets = 'mine'\nfailure = 'value'\nmax_error = 1",
        "cases = 'add'\nmessage = 'allowed exactly'"}) {
    EXPECT_EQ(target.Try(RecordWith(waiver)).status, Status::kWaived) << waiver;
  }
  for (const char* waiver :
       {"cases = 'add int8'", "cases = 'add'\ntargets = 'avx2'", "cases = 'add'\nfailure = 'crash'",
        "cases = 'add'\nmax_error = 0.5", "cases = 'add'\nmessage = 'SIGSEGV'"}) {
    EXPECT_EQ(target.Try(RecordWith(waiver)).status, Status::kFail) << waiver;
  }
  const TargetInfo info = RecordWith("cases = 'add'").info;
  EXPECT_EQ(target.Try(TargetRecord::Load(info, {.waivers = {"none"}}, kShare)).status,
            Status::kFail);
}

TEST(Waivers, ForStrayWritesReplaceTheWorker) {
  SingleRounding target;
  target.Try(RecordWith("cases = 'add'"));
  target.Try(RecordWith("cases = 'lstm'\nfailure = 'memory'"));
  EXPECT_EQ(target.restarts, 0);
  target.Try(RecordWith("cases = 'add'\nfailure = 'memory'"));
  EXPECT_EQ(target.restarts, 1);
}

TEST(Waivers, CountThePassesThatTheyWouldHide) {
  SingleRounding target;
  const TargetRecord record =
      RecordWith("cases = 'add'\n[[waiver]]\nid = 'X'\nreason = 'why'\ncases = 'rnn'");
  const Traits& traits = target.solved.traits();
  const TargetSummary summary =
      Summarize({.suite = "gate@2",
                 .listed_cases = 3,
                 .targets = {record},
                 .cases = {{.traits = traits, .verdicts = {target.Try(record)}},
                           {.traits = traits, .verdicts = {{}}},
                           {.traits = Traits("lstm"), .verdicts = {{}}}}},
                0);
  EXPECT_EQ(summary.WaivedBy("W"), 1);
  EXPECT_EQ(summary.passes_under.at("W"), 1);
  EXPECT_EQ(summary.untried_waivers, std::vector<std::string>{"X"});
}

TEST(Waivers, AreStaleIfTheirCasesRanAndNoneWasCovered) {
  SingleRounding target;
  const auto stale = [&](const std::string& waiver, const std::string& suite,
                         const char* scope = "") {
    TargetRecord record = RecordWith(waiver);
    record.scope = Selection(scope);
    const Report report = {
        .suite = suite,
        .listed_cases = 1,
        .targets = {record},
        .cases = {{.traits = target.solved.traits(), .verdicts = {target.Try(record)}}}};
    return !Summarize(report, 0).stale_waivers.empty();
  };
  EXPECT_FALSE(stale("cases = 'add'", ""));
  EXPECT_TRUE(stale("cases = 'add'\nfailure = 'crash'", ""));
  EXPECT_FALSE(stale("cases = 'lstm'", ""));
  EXPECT_FALSE(stale("cases = 'add'", "", "rnn"));
  // Its bug may be there, in cases that the suite lacks.
  EXPECT_FALSE(stale("cases = 'lstm'", "gate@1"));
}

}  // namespace
}  // namespace lockstep
