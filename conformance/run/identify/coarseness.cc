#include "conformance/run/identify/coarseness.h"

#include <algorithm>
#include <list>

#include "conformance/judge/loading.h"
#include "conformance/report/accuracy.h"
#include "conformance/run/identify/answered_case.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

using Cases = std::list<AnsweredCase>;

int CountFailing(Cases& cases, const Profile& profile) {
  return static_cast<int>(
      std::ranges::count_if(cases, [&](AnsweredCase& one) { return one.FailsUnder(profile); }));
}

// Larger inputs take the activations to where they are flat.
Case WithInputsTimes(Case test, float factor) {
  for (Write& write : test.calls[0].writes) {
    if (write.tensor != test.model.inputs[0]) continue;
    for (float& value : write.value.As<float>()) value *= factor;
  }
  return test;
}

// A wrong clamp must not be taken for another rounding.
Case Unsaturated(Case test) {
  if (!IsSum(*ModeOf(test.model)) || IsShiftPath(*ModeOf(test.model))) return test;
  Tensor& y = test.model.tensors[test.model.outputs[0]];
  y.scales[0] *= 4;
  y.zero_points[0] = y.type == LOCKSTEP_UINT8 ? 128 : 0;
  return test;
}

// What a flushed subnormal does must not be taken for a coarser sum or activation.
Profile Flushing(Profile profile) {
  profile.flush_subnormals = true;
  return profile;
}

class Measurer {
 public:
  Measurer(Mode mode, const TargetRecord& record, Target& target)
      : mode_(mode), record_(record), target_(target) {}

  // Another rounding differs in most of these, and a slip at a tie or a limit in hardly any.
  void MeasureSteps(Profile& profile) {
    constexpr int kCases = 16;
    Cases cases;
    for (const AnsweredCase& one : Plain(kCases, {.steps = 8, .inputs = 8}))
      cases.push_back(Answer(Unsaturated(one.test())));
    const auto explains = [&](const Profile& variant) {
      return 4 * CountFailing(cases, variant) < kCases;
    };
    if (std::ranges::any_of(ExactVariantsOf(profile), explains) ||
        std::ranges::any_of(ExactChoicesOf(OpOf(mode_), profile), explains))
      return;
    Profile coarse = profile;
    coarse.one_step_add |= IsSum(mode_);
    coarse.one_step_lstm |= IsLstm(mode_);
    for (const MethodChoice& choice : Choices()) {
      if (choice.op == OpOf(mode_) && choice.effect == Switch::kCoarse) choice.MakeIn(coarse);
    }
    AccuracySamples samples;
    for (AnsweredCase& one : cases) samples.Add(one.Under(coarse));
    // Truncating leans by half a step, and no rounding by more. In 16 bits, activations do.
    if (mode_ == LOCKSTEP_LSTM_16X8 || std::fabs(samples.Measure().value_or(Accuracy()).bias) < 0.7)
      profile = coarse;
  }

  // A kernel loads in a format if rounding its data beforehand changes nothing.
  void MeasureFormats(Profile& profile) {
    Cases cases = Plain(8, {.steps = 1, .inputs = 32});
    for (const FloatFormat format : {FloatFormat::kBfloat16, FloatFormat::kFloat16}) {
      const auto unchanged = [&](AnsweredCase& one) {
        return one.OutcomeUnder({}).calls ==
               Answer(*AsLoadedIn(format, one.test())).OutcomeUnder({}).calls;
      };
      if (profile.has_narrow_floats() || CountFailing(cases, profile) == 0) break;
      if (std::ranges::all_of(cases, unchanged)) profile.arithmetic.value_format = format;
    }
    if (IsBinary(mode_)) return;
    MeasureActivations(profile);
    if (!profile.has_narrow_floats()) return;
    // A layer norm has sums too.
    cases.splice(cases.end(), Plain(8, {.steps = 1, .inputs = 1, .layer_norm = true}));
    Profile lenient = Flushing(profile);
    lenient.activation_error = std::min(2 * profile.activation_error, MostActivationError(profile));
    if (CountFailing(cases, lenient) == 0) return;
    lenient.sum_format = profile.arithmetic.value_format;
    if (CountFailing(cases, lenient) == 0) profile.sum_format = lenient.sum_format;
  }

 private:
  struct Sizes {
    int steps, inputs;
    bool layer_norm = false;
  };

  // With one input and data that every format holds, only sigmoid and tanh are left to err.
  void MeasureActivations(Profile& profile) {
    Cases cases;
    for (int index = 0; const AnsweredCase& one : Plain(96, {.steps = 1, .inputs = 1})) {
      const Case wider = WithInputsTimes(one.test(), static_cast<float>(1 << index++ % 5));
      cases.push_back(Answer(*AsLoadedIn(FloatFormat::kBfloat16, wider)));
    }
    Profile tried = Flushing(profile);
    for (const double error : kActivationErrors) {
      tried.activation_error = error;
      if (error > MostActivationError(profile)) return;
      if (error < profile.activation_error || CountFailing(cases, tried) > 0) continue;
      profile.activation_error = error;
      return;
    }
  }

  AnsweredCase Answer(Case test) const { return {std::move(test), record_, target_}; }

  // The bits of `departures` give up plainness and size, for a target with a narrow scope.
  Recipe PlainRecipe(Sizes sizes, int departures) const {
    const int most = departures & 8 ? 4 : INT32_MAX;
    Recipe recipe(mode_);
    if (IsElementwise(mode_)) {
      recipe.binary.a = {{departures & 8 ? 64 : 2048}};
      if (IsBinary(mode_)) recipe.binary.b = recipe.binary.a;
    } else if (IsDense(mode_)) {
      recipe.dense.rows = {{std::min(8 * sizes.steps, most)}};
      recipe.layer.inputs = std::min(sizes.inputs, most);
      recipe.layer.cells = std::min(32, most);
    } else {
      if (!Info(OpOf(mode_)).single_step) recipe.layer.steps.size = std::min(sizes.steps, most);
      recipe.layer.inputs = std::min(sizes.inputs, most);
      recipe.layer.cells = std::min(sizes.layer_norm ? 256 : 16, most);
      recipe.layer.layer_norm = sizes.layer_norm;
    }
    recipe.layer.cifg = departures & 1;
    recipe.calls = {departures & 2 ? CallKind::kWarm : CallKind::kRun};
    recipe.layer.time_major = departures & 4;
    return recipe;
  }

  // The plainest that the target runs; none if it runs no such case.
  Cases Plain(int count, Sizes sizes) const {
    for (int departures = 0; departures < 16; ++departures) {
      Recipe recipe = PlainRecipe(sizes, departures);
      if (!RecipeProblem(recipe).empty()) continue;
      AnsweredCase first = Answer(RecipeCase(recipe));
      if (!first.IsInScope() || first.OutcomeUnder({}).ending != Ending::kCompleted) continue;
      Cases cases;
      for (; std::ssize(cases) < count; ++recipe.seed) cases.push_back(Answer(RecipeCase(recipe)));
      return cases;
    }
    return {};
  }

  const Mode mode_;
  const TargetRecord& record_;
  Target& target_;
};

}  // namespace

void MeasureCoarseness(Mode mode, const TargetRecord& record, Target& target, Profile& profile) {
  Measurer measurer(mode, record, target);
  if (IsQuantized(mode)) measurer.MeasureSteps(profile);
  if (Info(mode).values == LOCKSTEP_FLOAT32) measurer.MeasureFormats(profile);
}

}  // namespace lockstep
