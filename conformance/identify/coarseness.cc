#include "conformance/identify/coarseness.h"

#include <algorithm>
#include <list>

#include "conformance/identify/answered_case.h"
#include "conformance/judge/loading.h"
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

class Measurer {
 public:
  Measurer(Mode mode, const TargetRecord& record, Target& target)
      : mode_(mode), record_(record), target_(target) {}

  // Another rounding differs in most of these, and a slip at a tie or a limit in hardly any.
  void MeasureSteps(Profile& profile) {
    constexpr int kCases = 16;
    Cases cases = Plain(kCases, {.steps = 8, .inputs = 8});
    const auto explains = [&](const Profile& variant) {
      return 4 * CountFailing(cases, variant) < kCases;
    };
    if (std::ranges::any_of(ExactVariantsOf(profile), explains)) return;
    (FamilyOf(mode_) == Family::kAdd ? profile.one_step_add : profile.one_step_lstm) = true;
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
    if (FamilyOf(mode_) == Family::kAdd) return;
    MeasureActivations(profile);
    if (profile.has_narrow_floats() && CountFailing(cases, profile) > 0)
      profile.sum_format = profile.arithmetic.value_format;
  }

 private:
  struct Sizes {
    int steps, inputs;
  };

  // With one input and data that every format holds, only sigmoid and tanh are left to err.
  void MeasureActivations(Profile& profile) {
    Cases cases;
    for (int index = 0; const AnsweredCase& one : Plain(96, {.steps = 1, .inputs = 1})) {
      const Case wider = WithInputsTimes(one.test(), static_cast<float>(1 << index++ % 5));
      cases.push_back(Answer(*AsLoadedIn(FloatFormat::kBfloat16, wider)));
    }
    Profile tried = profile;
    for (const double error : kActivationErrors) {
      tried.activation_error = error;
      if (error < profile.activation_error || CountFailing(cases, tried) > 0) continue;
      profile.activation_error = error;
      return;
    }
  }

  AnsweredCase Answer(Case test) const { return {std::move(test), record_, target_}; }

  // With the fewest options that the target runs; none if it runs no such case.
  Cases Plain(int count, Sizes sizes) const {
    Recipe recipe(mode_);
    if (FamilyOf(mode_) == Family::kAdd) {
      recipe.a = recipe.b = {{2048}};
    } else {
      if (!Info(OpOf(mode_)).single_step) recipe.steps.size = sizes.steps;
      recipe.inputs = sizes.inputs;
      recipe.cells = 16;
    }
    for (int options = 0; options < 8; ++options) {
      recipe.cifg = options & 1;
      recipe.calls = {options & 2 ? CallKind::kWarm : CallKind::kRun};
      recipe.time_major = options & 4;
      if (!RecipeProblem(recipe).empty()) continue;
      AnsweredCase first = Answer(RecipeCase(recipe));
      if (!first.IsInScope() || first.OutcomeUnder({}).ending != Ending::kCompleted) continue;
      Cases cases;
      for (recipe.seed = 0; std::ssize(cases) < count; ++recipe.seed)
        cases.push_back(Answer(RecipeCase(recipe)));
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
