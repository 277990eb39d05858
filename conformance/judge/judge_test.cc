// The judge on right outcomes with one thing changed. Whole wrong kernels are in faults.
#include "conformance/judge/judge.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

struct Judged {
  explicit Judged(const std::string& recipe)
      : test(RecipeCase(ParseRecipe(recipe))), expected(Expect(test, {})) {
    outcome.calls = expected.calls;
  }

  Verdict verdict() const { return Judge(test, expected, outcome, profile); }
  Status status() const { return verdict().status; }
  Failure failure() const { return verdict().failure ? *verdict().failure : Failure(); }
  Array& x() {
    return std::ranges::find(test.calls[0].writes, test.model.inputs[0], &Write::tensor)->value;
  }
  // After a change to the case or the arithmetic.
  void Solve() {
    expected = Expect(test, profile.arithmetic);
    outcome.calls = expected.calls;
  }
  Array& output() { return outcome.calls.back().outputs[0]; }

  Case test;
  Expectation expected;
  Outcome outcome;
  Profile profile;
};

std::string SmallRecipe(const ModeInfo& info) {
  if (Info(info.op).single_step) return ModeName(info.mode) + " b=6 i=4 c=5";
  if (IsDense(info.mode)) return ModeName(info.mode) + " b=6 i=4 c=5";
  return ModeName(info.mode) + (IsElementwise(info.mode) ? " a=2x3x5" : " b=2 t=3 i=4 c=5");
}

// The last bit where results are exact; otherwise as much as LiteRT's own tests let through.
void Nudge(const ModeInfo& info, Array& array, int64_t index) {
  if (HasBounds(info.mode)) return array.Set(index, array.Get(index) + 1e-5);
  array.bytes[index * TypeSize(array.type)] ^= 1;
}

// Sums of 1,030 terms of one sign, which y shows as they are.
struct LongSums : Judged {
  explicit LongSums(const std::function<double(int64_t index, double y)>& error)
      : Judged("rnn float b=2 t=1 i=1030 c=256 act=none values=positive") {
    for (int64_t i = 0; i < 2 * 256; ++i)
      output().Set(i, output().Get(i) + error(i, output().Get(i)));
    outcome.calls[0].states[0].reset();
  }
};

TEST(Judge, FindsErrorsThatOnlyTheWorstCaseAllows) {
  constexpr double kUnit = 0x1p-24;
  const std::pair<std::function<double(int64_t, double)>, const char*> rows[] = {
      {[](int64_t, double y) { return -30 * kUnit * y; }, "the errors lean toward zero"},
      {[](int64_t, double y) { return 30 * kUnit * std::fabs(y); }, "the errors lean "},
      {[](int64_t i, double y) { return (i % 2 ? 60 : -60) * kUnit * y; }, "root mean square"},
      {[](int64_t i, double y) { return i == 7 ? 600 * kUnit * y : 0; },
       "by the statistical bound"}};
  for (const auto& [error, text] : rows) {
    LongSums judged(error);
    EXPECT_NE(judged.failure().message.find(text), std::string::npos)
        << text << ": " << judged.failure().message;
    judged.test.of_version_1 = true;
    EXPECT_EQ(judged.status(), Status::kPass) << text;
  }
  EXPECT_EQ(LongSums([](int64_t i, double y) { return (i % 2 ? 10 : -10) * kUnit * y; }).status(),
            Status::kPass);
}

TEST(Judge, GivesUpTheStatisticalBoundWhereItsDeviationRunsAway) {
  Judged judged(
      "lstm float b=1 t=44 i=1 c=21 o=2 peephole act=none values=latch weights=bell seed=1");
  EXPECT_EQ(judged.failure().message, "");
  Judged old = judged;
  old.profile.as_in_edition_3 = true;
  EXPECT_NE(old.failure().message.find("nan to "), std::string::npos);
  judged.output().Set(43 * 2, NAN);
  EXPECT_EQ(judged.status(), Status::kFail);
}

TEST(Judge, StillBoundsASumWhoseBiasIsTheLargestFloat) {
  EXPECT_EQ(Judged("rnn-step hybrid-sym c=41 values=huge calls=warm,run seed=152").status(),
            Status::kPass);
}

// The first of three rows has no result, and the others must be right.
void ExpectJudgedByRows(Judged judged) {
  judged.Solve();
  for (CallResult& call : judged.outcome.calls) {
    for (Array* array :
         {&call.outputs[0], call.states.empty() ? &call.outputs[0] : &*call.states[0]}) {
      for (int64_t i = 0; i < array->size() / 3; ++i)
        array->Set(i, IsFloat(array->type) ? NAN : 99);
    }
  }
  EXPECT_EQ(judged.status(), Status::kPass) << judged.failure().message << judged.verdict().note;
  Array& y = judged.output();
  y.Set(y.size() - 1, y.Get(y.size() - 1) > 0 ? -99 : 99);
  EXPECT_EQ(judged.failure().row, 2);
  if (!HasState(judged.test.model.op)) return;
  judged.profile.as_in_edition_3 = true;
  EXPECT_EQ(judged.status(), Status::kInconclusive);
}

TEST(Judge, JudgesTheRowsBesideOneThatIsNotFiniteOrMinuteOrOutOfRange) {
  for (const ModeInfo& info : kModes) {
    if (CriterionOf(info.mode) != Criterion::kByBounds) continue;
    for (const float trouble : {NAN, -INFINITY, 1e-35f, 1e6f}) {
      if (trouble == 1e-35f && !IsHybrid(info.mode)) continue;
      SCOPED_TRACE(ModeName(info.mode) + " with " + std::to_string(trouble));
      Judged judged(ModeName(info.mode) + " b=3 i=4 c=5" +
                    (Info(info.op).single_step || IsDense(info.mode) ? "" : " t=2"));
      if (trouble == 1e6f) {
        judged.profile.arithmetic.value_format = FloatFormat::kFloat16;
        judged.profile.weak_width = 0.1;
      }
      std::ranges::fill(judged.x().As<float>().first(4), trouble);
      ExpectJudgedByRows(judged);
    }
  }
}

TEST(Judge, JudgesTheRowsBesideOneThatOverflows32Bits) {
  for (const bool one_step : {false, true}) {
    Judged judged("lstm int8 b=3 t=2 i=4 c=5 calls=warm,run");
    judged.profile.one_step_lstm = one_step;
    // With this scale, only a sum of 0 fits. The second call inherits the trouble.
    Tensor& x = judged.test.model.tensors[judged.test.model.inputs[0]];
    x.scales[0] *= 0x1p28f;
    for (Tensor& tensor : judged.test.model.tensors) {
      if (tensor.type == LOCKSTEP_INT32 && tensor.data) std::ranges::fill(*tensor.data, 0);
    }
    for (Call& call : judged.test.calls) {
      for (Write& write : call.writes) {
        if (write.tensor == judged.test.model.inputs[0])
          std::ranges::fill(write.value.As<int8_t>(), x.zero_point());
      }
    }
    judged.x().Set(0, x.zero_point() > 0 ? -100 : 100);
    ExpectJudgedByRows(judged);
  }
}

TEST(Judge, JudgesARowBeforeItsNanAndAfterAReset) {
  Judged right("lstm float b=1 t=3 i=4 c=5 calls=run,run,reset");
  right.x().Set(2 * 4, NAN);
  right.Solve();
  const std::tuple<int, int, bool> steps[] = {
      {0, 1, true}, {0, 2, false}, {1, 0, false}, {2, 0, true}};
  for (const auto& [call, step, is_judged] : steps) {
    Judged judged = right;
    judged.outcome.calls[call].outputs[0].Set(step * 5, 7);
    EXPECT_EQ(judged.status(), is_judged ? Status::kFail : Status::kPass) << call << ' ' << step;
  }
}

TEST(Judge, ExcusesNoWrongValueForAWeightOfMinus128) {
  Judged judged("lstm int8 b=2 t=3 i=40 c=5 values=minus128");
  judged.output().bytes[0] ^= 1;
  judged.test.labels.clear();  // as in a user's model
  EXPECT_EQ(judged.status(), Status::kFail);
}

TEST(Judge, FindsOneSlightlyWrongElementInEachMode) {
  for (const ModeInfo& info : kModes) {
    SCOPED_TRACE(ModeName(info.mode));
    Judged judged(SmallRecipe(info));
    EXPECT_EQ(judged.status(), Status::kPass);
    Nudge(info, judged.output(), 23);
    EXPECT_EQ(judged.status(), Status::kFail);
    const Failure failure = judged.failure();
    EXPECT_EQ(failure.kind, FailureKind::kValue);
    const std::vector<int64_t> place = {failure.step, failure.row, failure.element};
    const std::vector<int64_t> in_add = {-1, -1, 23}, in_sequence = {1, 1, 3}, in_step = {0, 4, 3};
    EXPECT_EQ(place, CriterionOf(info.mode) == Criterion::kByElement   ? in_add
                     : Info(info.op).single_step || IsDense(info.mode) ? in_step
                                                                       : in_sequence);
  }
}

TEST(Judge, FindsAWrongStateBehindARightOutput) {
  for (const ModeInfo& info : kModes) {
    for (size_t state = 0; state < StateNames(info.op).size(); ++state) {
      SCOPED_TRACE(ModeName(info.mode));
      Judged judged(SmallRecipe(info));
      std::optional<Array>& value = judged.outcome.calls[0].states[state];
      for (int twice = 0; twice < (IsFloat(value->type) ? 2 : 1); ++twice) Nudge(info, *value, 7);
      EXPECT_EQ(judged.failure().kind, FailureKind::kState);
      value.reset();
      EXPECT_EQ(judged.status(), Status::kPass);
    }
  }
}

TEST(Judge, ReportsTheEarliestWrongStepAndNeverAnchorsOnANan) {
  Judged judged("rnn float b=2 t=4 i=3 c=5");
  judged.output().Set(3 * 5, 7);
  judged.output().Set((4 + 1) * 5 + 2, NAN);
  const Failure failure = judged.failure();
  EXPECT_TRUE(failure.message.starts_with("call 0, step 1, row 1, element 2: got nan, allowed "))
      << failure.message;
  EXPECT_EQ(failure.wrong_elements, 3) << "the state is not the last output either";
}

TEST(Judge, FollowsTheBackwardCellFromTheLastStep) {
  for (const bool merged : {false, true}) {
    Judged judged(std::string("bilstm float b=1 t=4 i=3 c=5") + (merged ? " merge_outputs" : ""));
    Array& y = judged.outcome.calls[0].outputs.back();
    for (const int step : {1, 2}) y.Set((step + 1) * y.shape[2] - 1, 2);
    EXPECT_TRUE(judged.failure().message.starts_with(
        merged ? "call 0, backward, step 2, row 0, element 9: got 2,"
               : "call 0, backward, step 2, row 0, element 4: got 2,"))
        << judged.failure().message;
  }
}

TEST(Judge, StaysTightAfter200Steps) {
  Judged judged("lstm float b=1 t=200 i=8 c=8");
  EXPECT_EQ(judged.status(), Status::kPass);
  judged.output().Set(199 * 8, judged.output().Get(199 * 8) + 2e-5);
  EXPECT_EQ(judged.failure().step, 199);
}

TEST(Judge, FloatAddIgnoresOnlyNanPayloadsAndTheSignOfZero) {
  Judged judged("add float32 a=300 values=nonfinite");
  int changed = 0;
  for (float& value : judged.output().As<float>()) {
    if (value != 0 && !std::isnan(value)) continue;
    value = -value;
    ++changed;
  }
  EXPECT_GT(changed, 0);
  EXPECT_EQ(judged.status(), Status::kPass);
  for (float& value : judged.output().As<float>()) value = std::isnan(value) ? 0 : value;
  EXPECT_EQ(judged.status(), Status::kFail);
}

TEST(Judge, LetsThePassesDifferWhereTensorsMovedAndBothAreRight) {
  Judged judged("add float32 a=4 act=relu values=nonfinite host=strict seed=694903507");
  judged.outcome.ending = Ending::kNotRepeatable;
  EXPECT_EQ(judged.failure().kind, FailureKind::kNotRepeatable);
  judged.outcome.second_calls = judged.outcome.calls;
  float& zero = judged.outcome.second_calls[0].outputs[0].As<float>()[3];
  ASSERT_EQ(zero, 0);
  zero = -zero;
  EXPECT_EQ(judged.status(), Status::kPass);
  zero = 1;
  EXPECT_EQ(judged.failure().kind, FailureKind::kNotRepeatable);
}

TEST(Judge, ChecksShapeTypeCallsAndInference) {
  const Judged right("add int8 a=?2x3 calls=run,run");
  Judged judged = right;
  judged.output().shape = {3, 2};
  EXPECT_EQ(judged.failure().kind, FailureKind::kShape);
  judged = right;
  judged.output().type = LOCKSTEP_UINT8;
  EXPECT_EQ(judged.failure().kind, FailureKind::kShape);
  judged = right;
  judged.outcome.calls.pop_back();
  EXPECT_EQ(judged.failure().message, "1 of 2 calls gave an output");
  judged = right;
  judged.outcome.inferred = {{LOCKSTEP_INT8, {kUnknown, 3}}};
  EXPECT_EQ(judged.status(), Status::kPass);
  judged.outcome.inferred[0].shape = {2, 3};
  EXPECT_EQ(judged.failure().kind, FailureKind::kInference);
}

TEST(Judge, APassThatProvesNothingIsInconclusive) {
  Judged constant("add float32 a=9 act=relu");
  for (Write& write : constant.test.calls[0].writes) std::ranges::fill(write.value.As<float>(), -1);
  constant.Solve();
  EXPECT_EQ(constant.status(), Status::kInconclusive);

  Judged weak("rnn float b=2 t=3 i=4 c=5");
  weak.profile.activation_error = 0.01;
  EXPECT_EQ(weak.status(), Status::kInconclusive);
  weak.output().Set(0, 2);
  EXPECT_EQ(weak.status(), Status::kFail);

  EXPECT_EQ(Judged("lstm float b=2 t=3 i=20 c=5 values=nonfinite").status(), Status::kInconclusive);
}

TEST(Judge, AProfileLoosensOnlyWhatItNames) {
  Judged add("add int8 a=30"), lstm("lstm int8 b=2 t=3 i=4 c=5"), plain("add int32 a=30");
  for (Judged* judged : {&add, &lstm, &plain}) {
    judged->profile.add_tolerance = 1;
    judged->output().bytes[0] ^= 1;
    EXPECT_EQ(judged->status(), judged == &add ? Status::kPass : Status::kFail);
  }
  add.output().bytes[1] ^= 2;
  EXPECT_EQ(add.status(), Status::kFail);

  Judged tiny("add float32 a=60 values=tiny");
  for (float& value : tiny.output().As<float>()) value = std::isnormal(value) ? value : 0;
  EXPECT_EQ(tiny.status(), Status::kFail);
  tiny.profile.flush_subnormals = true;
  EXPECT_EQ(tiny.status(), Status::kPass);
}

TEST(Judge, TellsTheFiveRoundingsOfFullyConnectedApart) {
  using enum reference::Method;
  const Judged ties("fc int8 b=40 i=9 c=40 values=ties"), near("fc 16x8 b=40 i=9 c=999 sum32");
  const auto profile_of = [](reference::Method method) {
    Profile profile;
    MethodChoice{.op = Op::kFc, .method = method}.MakeIn(profile);
    return profile;
  };
  for (const reference::Method own : {kDefined, kTwice, kTiesUp, kOnce, kFloat}) {
    for (const reference::Method stated : {kDefined, kTwice, kTiesUp, kOnce, kFloat, kOneStep}) {
      const auto fails = [&](Judged judged) {
        judged.profile = profile_of(stated);
        judged.Solve();
        judged.outcome.calls = Expect(judged.test, profile_of(own).arithmetic).calls;
        return judged.status() == Status::kFail;
      };
      EXPECT_EQ(fails(ties) || fails(near), stated != own && stated != kOneStep)
          << int(own) << " as " << int(stated);
    }
  }
}

TEST(Judge, LetsASubnormalOperandCountAsZeroBesideALargeWeight) {
  for (const char* recipe : {"fc float no_bias", "rnn float act=none weights=initial"}) {
    Judged judged(recipe);
    Array w = {LOCKSTEP_FLOAT32, {1}, Bytes(4)};
    w.Set(0, 1000);
    judged.test.model.Input(1)->data = w.bytes;
    judged.x().Set(0, 0);
    judged.Solve();
    judged.x().Set(0, 1e-38);
    EXPECT_FALSE(judged.verdict().failure) << recipe;
    judged.x().Set(0, 2e-38);
    EXPECT_TRUE(judged.verdict().failure) << recipe;
  }
}

TEST(Judge, ExcusesOnlyTheElementThatHasNoResult) {
  Judged judged("quantize int8 a=3");
  judged.x().Set(1, NAN);
  judged.Solve();
  judged.output().bytes[1] ^= 0x55;
  EXPECT_FALSE(judged.verdict().failure);
  judged.output().bytes[2] ^= 1;
  EXPECT_EQ(judged.failure().element, 2);
}

TEST(Judge, OnlyACrashOrAHangFailsOnAnInvalidModel) {
  const std::tuple<Ending, Status, Status> kStatuses[] = {
      {Ending::kCompleted, Status::kPass, Status::kAccepted},
      {Ending::kDeclined, Status::kUnsupported, Status::kRefused},
      {Ending::kError, Status::kFail, Status::kRefused},
      {Ending::kNotRepeatable, Status::kFail, Status::kAccepted},
      {Ending::kCrashed, Status::kCrash, Status::kCrash},
      {Ending::kTimedOut, Status::kTimeout, Status::kTimeout}};
  Judged valid("add int32 a=2x3"), invalid("add int32 a=2x3 invalid=shapes");
  for (const auto& [ending, if_valid, if_invalid] : kStatuses) {
    valid.outcome.ending = invalid.outcome.ending = ending;
    EXPECT_EQ(valid.status(), if_valid);
    EXPECT_EQ(invalid.status(), if_invalid);
  }
}

}  // namespace
}  // namespace lockstep
