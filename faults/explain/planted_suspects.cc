#include "faults/explain/planted_suspects.h"

#include <algorithm>

#include "base/random.h"
#include "conformance/cases/select/trigger.h"
#include "conformance/run/shrink/shrink_case.h"
#include "faults/explain/agreement.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"
#include "models/recipe/rules.h"

namespace lockstep::faults {
namespace {

constexpr double kTimeoutSeconds = 10;
// Of further cases. The first ones differ only in their values.
constexpr int kReseeded = 8, kVaried = 40, kIfFatal = 3;
constexpr int64_t kMaxVariantWork = 400'000;

const Hardware* HardwareFor(const Profile& profile) {
  const auto* const found = std::ranges::find_if(kHardware, [&](const Hardware& hardware) {
    return hardware.values == profile.arithmetic.value_format &&
           hardware.sums == profile.sum_format && !hardware.exact_integers &&
           hardware.is_micro == profile.arithmetic.micro_lstm;
  });
  return found == std::end(kHardware) ? kHardware : found;
}

// Other sizes, or other patterns of values.
Recipe Varied(Recipe recipe, Random random) {
  const auto size = [&] { return random.Between(1, random.OneIn(2) ? 8 : 70); };
  if (random.OneIn(2)) {
    recipe.values = static_cast<ValuePattern>(random.Between(0, std::size(kValuePatternNames) - 1));
    recipe.scales = static_cast<ScalePattern>(random.Between(0, std::size(kScalePatternNames) - 1));
  }
  if (IsElementwise(recipe.mode)) {
    recipe.binary.skip_a = recipe.binary.skip_b = 0;
    recipe.binary.a = {{size() * size()}};
    if (HasOperandB(recipe)) recipe.binary.b = random.OneIn(4) ? Dimensions{{1}} : recipe.binary.a;
  } else if (IsDense(recipe.mode)) {
    recipe.layer.inputs = size();
    recipe.layer.cells = size();
    recipe.dense.rows = {{size() % 9 + 1}};
  } else {
    recipe.layer.inputs = size();
    recipe.layer.cells = size();
    recipe.layer.batch.size = size() % 5 + 1;
    if (!Info(OpOf(recipe.mode)).single_step) recipe.layer.steps.size = size() % 9 + 1;
  }
  return WithoutMisfits(recipe);
}

}  // namespace

PlantedSuspects::PlantedSuspects(const std::string& share, int jobs, std::function<bool()> stop,
                                 const Fault* left_out)
    : options_{.share = share, .timeout_seconds = kTimeoutSeconds, .stop = std::move(stop)},
      left_out_(left_out),
      workers_(jobs) {}

Outcome PlantedSuspects::Run(int job, const Fault& fault, const Profile& profile,
                             const Case& test) {
  std::unique_ptr<Target>& worker = workers_[job];
  if (!worker) worker = OpenTarget("fault:none", options_);
  Follow({}, *worker);
  worker->settings[kPlantedSetting] =
      Planted{.faults = {&fault}, .hardware = HardwareFor(profile)}.Text();
  return worker->Run(test);
}

bool PlantedSuspects::Fails(int job, const Match& match, const TargetRecord& record,
                            SolvedCase& solved) {
  const Outcome outcome = Run(job, FindFault(match.name), record.profile, solved.test());
  return IsFailure(
      Judge(solved.test(), solved.Expected(record.profile.arithmetic), outcome, record.profile)
          .status);
}

std::vector<Match> PlantedSuspects::Matching(int job, Replayer& replayer, const Case& test,
                                             const Failure& failure) {
  if (!IsValid(test) || Work(test) > kMaxSuspectedWork) return {};
  const Profile& profile = replayer.record().profile;
  const Mode mode = *ModeOf(test.model);
  SolvedCase solved(test, profile.arithmetic);
  const auto [outcome, verdict] = replayer.Observe(solved);
  const auto agrees = [&](const Fault& fault) {
    return Agree(mode, profile, solved.Expected(profile.arithmetic), outcome,
                 Run(job, fault, profile, test));
  };
  if (!verdict.failure || Symptom(*verdict.failure) != Symptom(failure)) return {};
  // If the kernels agree with nothing planted, it is the profile that does not fit.
  if (agrees(Catalogue()[0])) return {};
  std::vector<const Fault*> faults;
  for (const Fault& fault : Catalogue()) {
    if (!fault.conforms() && &fault != left_out_ &&
        IsPlantable(fault, mode, *HardwareFor(profile)) && agrees(fault))
      faults.push_back(&fault);
  }
  Narrow(job, replayer, test, IsNumeric(verdict.failure->kind), faults);
  std::vector<Match> matches;
  for (const Fault* fault : faults)
    matches.push_back({std::string(fault->name), std::string(fault->summary)});
  return matches;
}

// On one small case, several faults may give the same outputs, or one may by chance.
void PlantedSuspects::Narrow(int job, Replayer& replayer, const Case& test, bool numeric,
                             std::vector<const Fault*>& faults) {
  std::optional<Recipe> base = CanonicalRecipe(test.name);
  if (!base) base = RecipeLike(test);
  const Profile& profile = replayer.record().profile;
  for (int index = 0; base && index < (numeric ? kReseeded + kVaried : kIfFatal); ++index) {
    const bool reseeded = numeric && index < kReseeded;
    if (faults.size() < (reseeded ? 1 : 2)) return;
    Recipe recipe = reseeded ? *base : Varied(*base, Random(index));
    recipe.seed += 1 + index;
    if (!RecipeProblem(recipe).empty() || Work(recipe) > kMaxVariantWork) continue;
    SolvedCase solved(RecipeCase(recipe), profile.arithmetic);
    const auto [outcome, verdict] = replayer.Observe(solved);
    if (verdict.status != Status::kPass && !IsFailure(verdict.status)) continue;
    const Expectation& expected = solved.Expected(profile.arithmetic);
    std::vector<const Fault*> fitting;
    for (const Fault* fault : faults) {
      const Outcome planted = Run(job, *fault, profile, solved.test());
      const bool both_right =
          !verdict.failure && !Judge(solved.test(), expected, planted, profile).failure;
      if (both_right || Agree(recipe.mode, profile, expected, outcome, planted))
        fitting.push_back(fault);
    }
    // The target may have a second bug, or have this one only at some sizes. But it cannot be right
    // where its bug would show.
    if (!fitting.empty() || (reseeded && !verdict.failure)) faults = fitting;
  }
}

}  // namespace lockstep::faults
