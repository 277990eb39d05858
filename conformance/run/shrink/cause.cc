#include "conformance/run/shrink/cause.h"

#include <algorithm>
#include <cmath>

#include "base/words.h"
#include "conformance/cases/select/trigger.h"
#include "conformance/judge/graph_account.h"
#include "conformance/report/groups.h"
#include "conformance/run/shrink/same_bug.h"
#include "conformance/run/shrink/shrink_case.h"
#include "models/lowered/lowered.h"
#include "models/ops/sizes.h"
#include "models/ops/validate.h"
#include "models/recipe/graph_modes.h"

namespace lockstep {
namespace {

constexpr int kMaxShrinkings = 4;  // of one example, each time around one more bug
// Of a group's cases that a matching fault is tried on.
constexpr size_t kMaxTried = 1500;
constexpr int64_t kMaxTriedWork = 300'000'000, kWorkOfRestart = 6'000'000;

std::vector<Recipe> WithOtherValues(Recipe recipe) {
  using enum ValuePattern;
  std::vector<Recipe> variants;
  for (const ValuePattern values : {kUniform, kTies, kExtremes})
    variants.emplace_back(recipe).values = values;
  // What goes wrong in an activation or a product often needs the model's odd scales.
  const bool activates = IsActivation(recipe.mode);
  if (!IsQuantized(recipe.mode) || !(activates || OpOf(recipe.mode) == Op::kMul)) return variants;
  recipe.values = activates ? kTiny : kUniform;
  recipe.scales = activates ? ScalePattern::kCoarse : ScalePattern::kNarrow;
  for (; recipe.seed < 6; ++recipe.seed) variants.push_back(recipe);
  return variants;
}

// Most failures do not depend on a model's own values, and a recipe replays without its file.
std::optional<Shrunk> ShrinkLookalike(Replayer& replayer, const Case& test, const Failure& failure,
                                      double effort) {
  const std::optional<Recipe> recipe = RecipeLike(test);
  if (!recipe) return std::nullopt;
  // These few are no larger than the case itself, which has just run twice.
  Search search(replayer, failure, recipe->mode, {.effort = INFINITY});
  for (const Recipe& variant : WithOtherValues(*recipe)) {
    const MaybeFailure alike = search.Try(variant);
    if (!alike) continue;
    std::optional<Shrunk> shrunk = Shrink(replayer, variant, *alike, {.effort = effort});
    // An operator from a graph has no name to replay it by, so any recipe serves.
    if (shrunk && (test.name.empty() ||
                   ElementCount(RecipeCase(shrunk->recipe).model) < ElementCount(test.model)))
      return shrunk;
    break;
  }
  return std::nullopt;
}

// As far as it shows without being shrunk.
BugSigns BugIn(const CaseResults& results, size_t target) {
  return BugSigns::Of({RecipeOfMode(*results.mode_number()), *results.verdicts[target].failure},
                      results.traits);
}

bool LacksOptions(const CaseResults& results, const Cause& cause) {
  return cause.shrunk->recurrence != Recurrence::kUnknown &&
         !Selection(Join(OptionWords(cause.shrunk->recipe, cause.traits), " "))
              .Matches(results.traits);
}

// By what the shrunk case still needs.
bool LacksTrigger(const CaseResults& results, size_t target, const Cause& cause) {
  const Recipe& recipe = cause.shrunk->recipe;
  if (!recipe.invalid.empty()) return results.traits.Value("invalid") != recipe.invalid;
  return !results.mode_number() || !AreAlike(cause.bug, BugIn(results, target)) ||
         LacksOptions(results, cause);
}

std::vector<size_t> StraysByTrigger(const Report& report, const FailureGroup& group,
                                    const Cause& cause) {
  std::vector<size_t> strays;
  for (const size_t index : group.cases) {
    const CaseResults& results = report.cases[index];
    if (index != group.example && LacksTrigger(results, group.target, cause))
      strays.push_back(index);
  }
  return strays;
}

// A case that the matching faults pass has another cause. Those that there is no time to try
// go by their options.
std::vector<size_t> StraysByMatch(const CauseSearch& search, const FailureGroup& group,
                                  const Cause& cause) {
  const TargetRecord& record = search.replayer.record();
  const size_t stride = group.cases.size() / kMaxTried + 1;
  std::vector<size_t> strays;
  int64_t work = 0;
  for (size_t at = 0; at < group.cases.size(); ++at) {
    const size_t index = group.cases[at];
    const CaseResults& results = search.report.cases[index];
    if (index == group.example || results.is_graph() ||
        !search.sources[results.position].problem.empty())
      continue;
    if (at % stride != 0 || work >= kMaxTriedWork) {
      if (cause.shrunk && LacksOptions(results, cause)) strays.push_back(index);
      continue;
    }
    SolvedCase solved(search.sources[results.position].Make(), record.profile.arithmetic);
    const auto fails = [&](const Match& match) {
      return search.suspects.Fails(search.job, match, record, solved);
    };
    if (results.mode) work += Work(solved.test()) + (IsFatal(group.kind) ? kWorkOfRestart : 0);
    if (!results.mode || std::ranges::none_of(group.matches, fails)) strays.push_back(index);
  }
  return strays;
}

}  // namespace

Cause FindCause(const CauseSearch& search, FailureGroup& group, const Case& test,
                const Failure& failure, std::vector<Selection> elsewhere, bool precise) {
  const CaseResults& example = search.report.cases[group.example];
  Replayer& replayer = search.replayer;
  std::erase_if(elsewhere, [&](const Selection& other) { return other.Matches(example.traits); });
  std::optional<Recipe> own = CanonicalRecipe(test.name);
  SameBug same_bug(search, test, failure, group.path);
  const ShrinkOptions options = {.effort = search.effort,
                                 .elsewhere = std::move(elsewhere),
                                 .may_be_same_bug = std::bind_front(&SameBug::MayBeIn, &same_bug)};
  Cause cause;
  for (int tries = 1;; ++tries) {
    cause = {own             ? Shrink(replayer, *own, failure, options)
             : IsValid(test) ? ShrinkLookalike(replayer, test, failure, search.effort)
                             : std::nullopt};
    const SolvedCase smallest(cause.shrunk ? RecipeCase(cause.shrunk->recipe) : test,
                              replayer.record().profile.arithmetic);
    cause.traits = smallest.traits();
    if (group.kind != FailureKind::kTimeout)
      group.matches = search.suspects.Matching(search.job, replayer, smallest.test(),
                                               cause.shrunk ? cause.shrunk->failure : failure);
    if (!own || tries == kMaxShrinkings || !same_bug.RuleOut(group.matches)) break;
  }
  if (cause.shrunk) cause.bug = BugSigns::Of(*cause.shrunk, cause.traits);
  // Another seed alone makes nothing simpler.
  if (cause.shrunk && own) own->seed = cause.shrunk->recipe.seed;
  if (cause.shrunk && cause.shrunk->recipe != own) {
    group.shrunk_case = RecipeText(cause.shrunk->recipe);
    group.shrunk_message = cause.shrunk->failure.message;
  }
  if (!group.matches.empty()) {
    cause.strays = StraysByMatch(search, group, cause);
  } else if (cause.shrunk && own &&
             (!precise || !Selection(group.selection).Matches(cause.traits))) {
    cause.strays = StraysByTrigger(search.report, group, cause);
  }
  return cause;
}

Cause FindCauseInGraph(const CauseSearch& search, FailureGroup& group) {
  const CaseResults& example = search.report.cases[group.example];
  Cause cause = {.diagnosis = example.verdicts[group.target]};
  if (!example.is_whole_model()) {
    if (const std::optional<Recipe> own = CanonicalRecipe(example.name))
      cause.shrunk =
          Shrink(search.replayer, *own, *cause.diagnosis.failure, {.effort = search.effort});
    cause.diagnosis =
        search.replayer.Diagnose(cause.shrunk ? GraphCaseOf(cause.shrunk->recipe)
                                              : search.sources[example.position].graph());
  }
  const std::shared_ptr<const GraphAccount>& account = cause.diagnosis.graph;
  if (cause.shrunk) {
    group.shrunk_case = RecipeText(cause.shrunk->recipe);
    group.shrunk_message = cause.shrunk->failure.message;
    if (account && account->reduced) group.shrunk_message += '\n' + Join(account->lines, "\n");
    cause.traits = TraitsOf(cause.shrunk->recipe);
    cause.bug = BugSigns::Of(*cause.shrunk, cause.traits);
    cause.strays = StraysByTrigger(search.report, group, cause);
  }
  if (!account || !account->culprit || !cause.diagnosis.failure) return cause;
  Case culprit = *account->culprit;
  culprit.name = "";
  Cause alone = FindCause(search, group, culprit, *cause.diagnosis.failure, {}, /*precise=*/false);
  if (!alone.shrunk) return cause;
  alone.diagnosis = std::move(cause.diagnosis);
  alone.strays = std::move(cause.strays);
  return alone;
}

bool HaveOneCause(Suspected one, Suspected other) {
  if (ShowOneCause(one.group, other.group)) return true;
  if (one.group.target != other.group.target || !one.cause.shrunk || !other.cause.shrunk)
    return false;
  if (one.cause.shrunk->recipe == other.cause.shrunk->recipe) return true;
  if (!MayShareCode(one.group, other.group)) return false;
  const BugSigns &a = one.cause.bug, &b = other.cause.bug;
  // What a rare failure needs is a guess. Here the passing cases tell more, through the headings.
  const bool are_known =
      std::max(a.recurrence, b.recurrence) <= Recurrence::kOften || a.has == b.has;
  return one.group.matches == other.group.matches &&
         ((are_known && AreOneBug(a, b)) ||
          (one.group.selection == other.group.selection && AreAlike(a, b)));
}

bool Encloses(const Report& report, Suspected outer, Suspected inner) {
  const FailureGroup& group = outer.group;
  if (group.target != inner.group.target || !outer.cause.shrunk ||
      !MayShareCode(group, inner.group) ||
      std::ssize(group.cases) < std::max<int64_t>(4 * group.passing, 2) ||
      group.matches != inner.group.matches)
    return false;
  const Failure& failure = inner.cause.shrunk
                               ? inner.cause.shrunk->failure
                               : *report.cases[inner.group.example].verdicts[group.target].failure;
  // A heading may span several kernels, so only the way in which it is wrong counts.
  const BugSigns as_outer = BugSigns::Of({outer.cause.shrunk->recipe, failure}, outer.cause.traits);
  const Selection heading(group.selection);
  const auto is_under = [&](size_t index) { return heading.Matches(report.cases[index].traits); };
  return AreAlike(outer.cause.bug, as_outer) &&
         (!inner.cause.shrunk || heading.Matches(inner.cause.traits)) &&
         std::ranges::all_of(inner.group.cases, is_under);
}

}  // namespace lockstep
