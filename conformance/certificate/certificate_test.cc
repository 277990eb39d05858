// On the start of the gate, so that each way of cheating costs little.
// //tools/e2e:certify_test has the whole of it, and real targets.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "base/digest.h"
#include "base/files.h"
#include "base/testing.h"
#include "base/words.h"
#include "conformance/cases/suites/suite.h"
#include "conformance/certificate/certify.h"
#include "conformance/certificate/documents.h"
#include "conformance/certificate/records.h"
#include "conformance/judge/judge.h"
#include "conformance/judge/profile_file.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;
using Bug = std::function<void(const Traits&, Outcome&)>;

std::vector<CaseSource> SmallSuite(const Claim& claim) {
  std::vector<CaseSource> cases = PublishedSuite(claim);
  std::erase_if(cases, [](const CaseSource& source) {
    return !source.name.starts_with("add int8 ") && !source.name.starts_with("add int32 ") &&
           !source.name.starts_with("rnn float ");
  });
  cases.resize(300);  // two files of outputs
  return cases;
}

void Spoil(Outcome& outcome) {
  for (CallResult& call : outcome.calls) {
    if (!call.outputs[0].bytes.empty()) call.outputs[0].bytes.back() ^= 0x40;
  }
}

Bug SpoilIn(const char* cases) {
  return [selection = Selection(cases)](const Traits& traits, Outcome& outcome) {
    if (selection.Matches(traits)) Spoil(outcome);
  };
}

class Certificates : public testing::Test {
 protected:
  Certificates() { fs::remove_all(dir_); }

  Certificate Make(const Bug& bug = nullptr) {
    const auto run = [&](int /*job*/, const Case& test) {
      ++ran_;
      Outcome outcome = {.calls = Expect(test, {}).calls};
      if (bug) bug(TraitsOf(test), outcome);
      return outcome;
    };
    return Certify(claim_, dir_, {.run = run}, SmallSuite);
  }

  Verification Check() const { return Verify(dir_, {}, SmallSuite); }
  std::string Text(const std::string& file) const { return ReadTextFile(dir_ / file, 1 << 24); }

  void Replace(const std::string& file, std::string_view from, std::string_view to) const {
    std::string text = Text(file);
    ASSERT_NE(text.find(from), text.npos) << from << " in " << text;
    WriteFile(dir_ / file, text.replace(text.find(from), from.size(), to));
  }

  // Changes the stored outcome of the first case of these that passed.
  void EditOutcome(const Certificate& certificate, const char* cases,
                   const std::function<void(Outcome&)>& edit) const {
    const auto& all = certificate.run.report.cases;
    const std::string& name = std::ranges::find_if(all, [&](const CaseResults& results) {
                                return Selection(cases).Matches(results.traits) &&
                                       results.verdicts[0].status == Status::kPass;
                              })->name;
    Records records = ReadRecords(dir_ / "outputs/0000.zst");
    Outcome outcome = DecodeRecord(records.at(name));
    edit(outcome);
    records[name] = EncodeRecord(name, outcome);
    WriteRecords(dir_ / "outputs/0000.zst", records);
  }

  void Rehash() const {
    std::string checksums;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(dir_)) {
      const std::string name = entry.path().lexically_relative(dir_);
      if (entry.is_directory() || name == kChecksumsFile) continue;
      checksums += fmt::format("{}  ./{}\n", Sha256OfFile(entry.path()), name);
    }
    WriteFile(dir_ / kChecksumsFile, checksums);
  }

  testing::AssertionResult RejectedAfterRehash(std::string_view cause) const {
    Rehash();
    const std::string problems = Join(Check().problems, "\n");
    if (problems.find(cause) != problems.npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "'" << cause << "' is not in: " << problems;
  }

  const fs::path dir_ = testing::TempDir() + "/certificate";
  Claim claim_ = {.lockstep = "0.1.0",
                  .suite = "gate@1",
                  .target = {.name = "port:mine.so", .identity = {{"chip", "M55"}}},
                  .profile_toml = ProfileText({}),
                  .waivers_toml = WaiversText({})};

  int ran_ = 0;
};

Level LevelOf(const Certificate& certificate, Mode mode) {
  return certificate.run.modes[mode].level();
}

bool Says(const Certificate& certificate, std::string_view text) {
  return certificate.text.find(text) != std::string::npos;
}

TEST_F(Certificates, AnHonestOneVerifiesHoweverItsChecksumsAreOrdered) {
  const Certificate made = Make();
  EXPECT_TRUE(made.run.Holds());
  EXPECT_EQ(made.run.files.size(), 2);
  EXPECT_EQ(Check().certificate->fingerprint, made.fingerprint);
  Rehash();
  const Verification verification = Check();
  EXPECT_EQ(Join(verification.problems, "\n"), "");
  EXPECT_EQ(verification.certificate->text, Text(kTextFile));
}

TEST_F(Certificates, AWrongOutputIsRejected) {
  EditOutcome(Make(), "add int8 !empty", Spoil);
  EXPECT_NE(Join(Check().problems, "\n").find("0000.zst does not match"), std::string::npos);
  EXPECT_TRUE(RejectedAfterRehash("listed as pass, but its outputs give fail: add int8"));
}

TEST_F(Certificates, AChangeWithinTheBoundIsRejected) {
  EditOutcome(Make(), "rnn !empty", [](Outcome& outcome) { outcome.calls[0].states.clear(); });
  EXPECT_TRUE(RejectedAfterRehash("the outputs are not those listed for rnn float"));
  EXPECT_TRUE(Says(*Check().certificate, "NOT CHECKED  read h, in 1 cases"));
}

TEST_F(Certificates, AMalformedOutputIsRejected) {
  EditOutcome(Make(), "rnn !empty",
              [](Outcome& outcome) { outcome.calls[0].states[0]->shape = {1 << 30}; });
  EXPECT_TRUE(RejectedAfterRehash("is malformed"));
  fs::resize_file(dir_ / "outputs/0001.zst", 100);
  EXPECT_TRUE(RejectedAfterRehash("0001.zst is damaged"));
}

TEST_F(Certificates, ForgedVerdictsAreRejectedEvenIfAllDocumentsAgree) {
  const JudgedRun honest = Make().run;
  JudgedRun forged = Make(SpoilIn("add int8")).run;
  forged.report = honest.report;
  forged.modes = honest.modes;
  for (const auto& [file, text] : Documents(claim_, forged)) WriteFile(dir_ / file, text);
  EXPECT_TRUE(RejectedAfterRehash("wrong verdict: listed as pass"));
  EXPECT_EQ(LevelOf(*Check().certificate, LOCKSTEP_ADD_INT8), Level::kNone);
}

TEST_F(Certificates, ACaseLeftOutOfTheListAndTheOutputsIsMissed) {
  JudgedRun forged = Make().run;
  const CaseResults dropped = forged.report.cases[0];
  forged.report.cases.erase(forged.report.cases.begin());
  forged.digests.erase(forged.digests.begin());
  for (const auto& [file, text] : Documents(claim_, forged)) WriteFile(dir_ / file, text);
  EXPECT_TRUE(RejectedAfterRehash("results.tsv leaves out " + dropped.name));

  Records records = ReadRecords(dir_ / "outputs/0000.zst");
  records.erase(dropped.name);
  WriteRecords(dir_ / "outputs/0000.zst", records);
  EXPECT_TRUE(RejectedAfterRehash("no outputs are stored for " + dropped.name));
  EXPECT_EQ(LevelOf(*Check().certificate, *dropped.mode), Level::kNone);
}

TEST_F(Certificates, NoEditOfADocumentGoesUnseen) {
  Make();
  const char* const edits[][4] = {
      {kTextFile, "M55", "M85", "certificate.txt does not say 'Identity chip: M55'"},
      {kTextFile, "3 of 3 modes", "4 of 3 of 3 modes", "does not say 'Verdict 3 of 3"},
      {kTextFile, "complete     ", "core         ", "does not say 'add int32 complete"},
      {kJsonFile, "M55", "M85", "does not say 'Identity chip: M85'"},
      {kJsonFile, "\"failed\": 0", "\"failed\": 1", "/modes/add int32/failed must be 0"},
      {kJsonFile, "\"certified\": true", "\"certified\": false", "/certified must be true"},
      {kJsonFile, "\"limits\": []", "\"limits\": [\"add\"]", "not in the scope"},
      {kJsonFile, "\"suite_digest\": \"", "\"suite_digest\": \"0", "suite_digest"},
      {kJsonFile, "gate@1", "gate", "no version"},
      {kJsonFile, "{", "[", "certificate.json is damaged"},
      {kResultsFile, "\n", "\nadd int8 a=9 b=9\tpass\t0\n", "not in the suite"},
      {kProfileFile, "float_bits = 24", "float_bits = 23", "/loosened must be true"},
      {kProfileFile, "\n", " # strict\n", "profile_sha256"},
      {kWaiversFile, "\n", "\n[[waiver]]\nreason = 'none'\ncases = 'add'\n", "waivers_sha256"}};
  for (const auto& [file, from, to, cause] : edits) {
    const std::string original = Text(file);
    Replace(file, from, to);
    EXPECT_TRUE(RejectedAfterRehash(cause)) << file << ": " << to;
    WriteFile(dir_ / file, original);
  }
}

TEST_F(Certificates, OtherWordsAndMarginsAreNoForgery) {
  Make();
  Replace(kTextFile, "modes in scope are certified", "modes have a level");
  Replace(kTextFile, "It cannot prove", "Nobody can prove");
  Replace(kJsonFile, "\"margin\": \"", "\"margin\": \"1");
  Rehash();
  EXPECT_EQ(Join(Check().problems, "\n"), "");
}

TEST_F(Certificates, ABetterBoundRejectsNoHonestOneButAPassMustStillPass) {
  const JudgedRun today = Make().run;
  const auto name_of = [&](Status status) {
    const auto has = [&](const CaseResults& one) { return one.verdicts[0].status == status; };
    return std::ranges::find_if(today.report.cases, has)->name;
  };
  const JudgedRun earlier =
      JudgeRun(claim_, SmallSuite(claim_), dir_, {.inconclusive = {name_of(Status::kPass)}});
  ASSERT_NE(Documents(claim_, earlier), Documents(claim_, today));
  for (const auto& [file, text] : Documents(claim_, earlier)) WriteFile(dir_ / file, text);
  Rehash();
  EXPECT_EQ(Join(Check().problems, "\n"), "");

  const std::string doubtful = name_of(Status::kInconclusive);
  Replace(kResultsFile, doubtful + "\tinconclusive", doubtful + "\tpass");
  EXPECT_TRUE(RejectedAfterRehash("listed as pass, but its outputs give inconclusive"));
}

TEST_F(Certificates, AFailureCannotHideAsInconclusive) {
  Make(SpoilIn("add int8 !empty"));
  Replace(kResultsFile, "\tfail\t", "\tinconclusive\t");
  EXPECT_TRUE(RejectedAfterRehash("listed as inconclusive, but its outputs give fail"));
}

TEST_F(Certificates, ALevelOnMostlyWaivedCasesHoldsOnlyInEdition1) {
  claim_.waivers_toml = "[[waiver]]\nreason = 'nearly all'\ncases = 'int32'";
  claim_.edition = 1;
  Make(SpoilIn("int32 elements>3"));
  const Verification verification = Check();
  EXPECT_EQ(Join(verification.problems, "\n"), "");
  EXPECT_TRUE(verification.certificate->run.Holds());
  EXPECT_TRUE(verification.certificate->run.modes[LOCKSTEP_ADD_INT32].IsOverrated());
  for (int edition = 2; edition <= kEdition; ++edition) {
    Replace(kJsonFile, fmt::format("\"edition\": {}", edition - 1),
            fmt::format("\"edition\": {}", edition));
    EXPECT_TRUE(RejectedAfterRehash("/certified must be false"));
    EXPECT_TRUE(Says(*Check().certificate, "NO EVIDENCE  add int32"));
  }
}

TEST_F(Certificates, AnOldOneKeepsAWaiverWhoseLimitALaterCallBreaks) {
  claim_.waivers_toml = "[[waiver]]\nreason = 'small'\ncases = 'rnn'\nmax_error = 0.1";
  const auto small_then_nan = [](const Traits& traits, Outcome& outcome) {
    if (!Selection("rnn calls=2 !empty !unusual").Matches(traits)) return;
    Array& first = outcome.calls[0].outputs[0];
    if (first.size() == 0) return;
    first.Set(first.size() - 1, first.Get(first.size() - 1) + 0.01);
    outcome.calls[1].outputs[0].Set(0, NAN);
  };
  EXPECT_EQ(LevelOf(Make(small_then_nan), LOCKSTEP_RNN_FLOAT), Level::kNone);
  claim_.edition = 1;
  const ModeResult old = Make(small_then_nan).run.modes[LOCKSTEP_RNN_FLOAT];
  EXPECT_GT(old.level(), Level::kNone);
  EXPECT_TRUE(old.IsOverrated());
}

TEST_F(Certificates, AnOldOneKeepsItsExcuseForANanThatLeaksIntoOtherRows) {
  const SuiteLookup with_nans = [](const Claim&) {
    return std::vector{RecipeSource(ParseRecipe("rnn float b=9 i=20 c=3 values=nonfinite")),
                       RecipeSource(ParseRecipe("rnn float c=3")),
                       RecipeSource(ParseRecipe("rnn float c=4"))};
  };
  const auto leak = [](int /*job*/, const Case& test) {
    Outcome outcome = {.calls = Expect(test, {}).calls};
    const std::span<float> y = outcome.calls[0].outputs[0].As<float>();
    if (std::ranges::any_of(y, [](float value) { return std::isnan(value); }))
      std::ranges::fill(y, NAN);
    return outcome;
  };
  for (const int edition : {3, kEdition}) {
    claim_.edition = edition;
    const ModeResult mode =
        Certify(claim_, dir_, {.run = leak}, with_nans).run.modes[LOCKSTEP_RNN_FLOAT];
    EXPECT_EQ(mode.failures(), edition == 3 ? 0 : 1);
    EXPECT_EQ(mode.IsOverrated(), edition == 3);
  }
}

TEST(Records, HoldEveryOutput) {
  const Array first = Array::Zeros(LOCKSTEP_INT8, {2}),
              second = Array::Zeros(LOCKSTEP_FLOAT32, {3});
  const Outcome outcome = {.calls = {{{first, second}, {std::nullopt, first}}},
                           .inferred = {{LOCKSTEP_INT8, {2}}, {LOCKSTEP_FLOAT32, {kUnknown}}}};
  const std::string path = testing::TempDir() + "/records.zst";
  WriteRecords(path, {{"case", EncodeRecord("case", outcome)}});
  const Outcome read = DecodeRecord(ReadRecords(path).at("case"));
  EXPECT_EQ(read.calls, outcome.calls);
  EXPECT_EQ(read.inferred, outcome.inferred);
}

TEST_F(Certificates, MissingAndAddedFilesAreNamed) {
  Make();
  WriteFile(dir_ / "certificate.pdf", "all is well");
  EXPECT_TRUE(RejectedAfterRehash("certificate.pdf is no part"));
  fs::remove(dir_ / "outputs/0001.zst");
  EXPECT_TRUE(RejectedAfterRehash("0001.zst: No such file"));
  Replace(kJsonFile, "\"format\": 1", "\"format\": 2");
  EXPECT_TRUE(Refuses([&] { Check(); }, "needs a later Lockstep"));
}

TEST_F(Certificates, OnlyTheAffectedModesAndLevelsAreRefused) {
  const Certificate made = Make(SpoilIn("rnn !unusual b=1; add int8 unusual"));
  EXPECT_EQ(LevelOf(made, LOCKSTEP_RNN_FLOAT), Level::kNone);
  EXPECT_EQ(LevelOf(made, LOCKSTEP_ADD_INT8), Level::kCore);
  EXPECT_EQ(LevelOf(made, LOCKSTEP_ADD_INT32), Level::kComplete);
  EXPECT_FALSE(made.run.Holds());
  EXPECT_TRUE(Check().problems.empty());
}

TEST_F(Certificates, DecliningCostsTheLevelWithOrWithoutAScope) {
  const auto declines = [](const Traits& traits, Outcome& outcome) {
    if (traits.Has("rnn") && traits.Has("time_major")) outcome = {Ending::kDeclined, "no"};
  };
  EXPECT_EQ(LevelOf(Make(declines), LOCKSTEP_RNN_FLOAT), Level::kNone);
  claim_.target.scope = "rnn";
  EXPECT_EQ(LevelOf(Make(declines), LOCKSTEP_RNN_FLOAT), Level::kNone);
  claim_.target.scope = "rnn !time_major; add int8 !unusual";
  const Certificate made = Make(declines);
  EXPECT_TRUE(made.run.Holds());
  EXPECT_EQ(LevelOf(made, LOCKSTEP_ADD_INT32), Level::kOutOfScope);
  EXPECT_EQ(LevelOf(made, LOCKSTEP_ADD_INT8), Level::kCore);
  EXPECT_TRUE(Says(*Check().certificate, "declared by the target: rnn !time_major;"));
}

TEST_F(Certificates, WhatWeakensItIsShown) {
  claim_.waivers_toml =
      "[[waiver]]\nid = 'W1'\nreason = \"known\\nVerdict \\u001b[2J\"\ncases = 'broadcast rank=4; "
      "rnn'";
  claim_.profile_toml = "name = 'litert'\nadd_tolerance = 1";
  Make([](const Traits& traits, Outcome& outcome) {
    SpoilIn("int32 broadcast rank=4; rnn")(traits, outcome);
    if (traits.Has("int8")) outcome.paths = {"Scalar Fallback"};
    if (traits.Has("rnn")) outcome = {Ending::kError, "no"};
  });
  const Certificate seen = *Check().certificate;
  for (const char* text :
       {"litert: add_tolerance = 1", "LOOSENED", "excused by W1", "WITH WAIVERS",
        "reason: known Verdict \\x1b[2J\n", "FALLBACK     'Scalar Fallback' ran in add int8"}) {
    EXPECT_TRUE(Says(seen, text)) << text << " in\n" << seen.text;
  }
  EXPECT_EQ(LevelOf(seen, LOCKSTEP_RNN_FLOAT), Level::kNone) << "nothing but waivers";
}

TEST_F(Certificates, AnInterruptedRunResumesAndSparesTheEarlierCertificate) {
  claim_.target.identity["sha256"] = "one";
  const Certificate whole = Make();
  const int cases = std::exchange(ran_, 0);
  const auto breaks = [&](const Traits&, Outcome&) {
    if (ran_ == cases) throw InputError("the link is down");
  };
  EXPECT_TRUE(Refuses([&] { Make(breaks); }, "the link is down"));
  EXPECT_TRUE(Check().problems.empty());

  claim_.target.identity["sha256"] = "another";
  EXPECT_TRUE(Refuses([&] { Make(); }, "a run of another binary"));
  claim_.target.identity["sha256"] = "one";
  EXPECT_TRUE(Refuses([&] { Make(SpoilIn("add; rnn")); }, "has changed since the interrupted run"));
  ran_ = 0;
  const Certificate resumed = Make();
  EXPECT_EQ(resumed.run.digests, whole.run.digests);
  EXPECT_TRUE(Says(resumed, "RESUMED") && !Says(whole, "RESUMED"));
  EXPECT_TRUE(Check().problems.empty());
  EXPECT_LT(ran_, cases / 2);
}

TEST_F(Certificates, OtherPeoplesFilesAreLeftAlone) {
  fs::create_directories(dir_ / kUnfinishedFolder);
  WriteFile(dir_ / kUnfinishedFolder / "novel.txt", "mine");
  EXPECT_TRUE(Refuses([&] { Make(); }, "unknown origin"));
  WriteFile(dir_ / kProfileFile, "mine");
  EXPECT_TRUE(Refuses([&] { Make(); }, "holds profile.toml"));
}

}  // namespace
}  // namespace lockstep
