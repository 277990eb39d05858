#include "conformance/judge/solved_case.h"

#include <algorithm>

#include "conformance/judge/evidence.h"
#include "conformance/judge/hints.h"
#include "conformance/judge/tally.h"

namespace lockstep {
namespace {

std::vector<FloatFormat> FormatsThatHold(const Outcome& outcome) {
  std::vector<FloatFormat> formats = {FloatFormat::kFloat16, FloatFormat::kBfloat16};
  for (const CallResult& call : outcome.calls) {
    for (const Array& output : call.outputs) {
      std::erase_if(formats, [&](FloatFormat format) {
        const auto changes = [&](float y) { return std::isfinite(y) && RoundTo(format, y) != y; };
        return output.type != LOCKSTEP_FLOAT32 || std::ranges::any_of(output.As<float>(), changes);
      });
    }
  }
  return formats;
}

// With -127 for each 8-bit weight of -128.
Case WithinSpecification(Case test) {
  for (const int position : PositionsOf(test.model.op, InputRole::kWeight)) {
    Tensor* const weights = test.model.Input(position);
    if (weights && weights->data && TypeSize(weights->type) == 1)
      std::ranges::replace(*weights->data, uint8_t{0x80}, uint8_t{0x81});
  }
  return test;
}

bool MaySelect(std::span<const Selection> filters, const std::string& recipe) {
  return std::ranges::all_of(filters, [&](const Selection& filter) {
    return filter.text().empty() || filter.Matches(TraitsOf(ParseRecipe(recipe)));
  });
}

}  // namespace

SolvedCase::SolvedCase(Case test, const reference::Arithmetic& arithmetic)
    : SolvedCase(std::move(test)) {
  Solve(arithmetic);
}

std::optional<SolvedCase> SolvedCase::IfSelected(const CaseSource& source,
                                                 const reference::Arithmetic& arithmetic,
                                                 std::span<const Selection> filters,
                                                 std::span<const TargetRecord> targets) {
  const auto selected = [&](const Traits& traits) {
    const auto matches = [&](const Selection& filter) { return filter.Matches(traits); };
    const auto takes = [&](const TargetRecord& target) { return target.Takes(traits); };
    return std::ranges::all_of(filters, matches) &&
           (targets.empty() || std::ranges::any_of(targets, takes));
  };
  if (source.from_recipe && !MaySelect(filters, source.name)) return std::nullopt;
  SolvedCase solved(source.Make());
  solved.traits_.is_unknown = IsSituation;
  if (!selected(solved.traits_)) return std::nullopt;
  solved.Solve(arithmetic);
  if (!selected(solved.traits_)) return std::nullopt;
  return solved;
}

void SolvedCase::Solve(const reference::Arithmetic& arithmetic) {
  traits_.is_unknown = nullptr;
  for (const std::string& name : Expected(arithmetic).situations.Names()) traits_.Add(name);
}

const Expectation& SolvedCase::Expected(const reference::Arithmetic& arithmetic) {
  for (const auto& [known, expectation] : expectations_) {
    if (known == arithmetic) return expectation;
  }
  return expectations_.emplace_back(arithmetic, Expect(test_, arithmetic)).second;
}

// The first length that fails speaks for all, or else the first that is no pass.
Verdict SolvedCase::Assess(const TargetRecord& record, const Outcome& outcome) {
  Verdict worst = AssessOneLength(record, outcome);
  const auto gravity = [](const Verdict& verdict) {
    return IsFailure(verdict.status) ? 3 : verdict.failure ? 2 : verdict.status != Status::kPass;
  };
  for (const Outcome& other : outcome.at_other_lengths) {
    Verdict verdict = AssessOneLength(record, other);
    if (gravity(verdict) <= gravity(worst)) continue;
    verdict.paths = std::move(worst.paths), verdict.trace = std::move(worst.trace);
    worst = std::move(verdict);
  }
  return worst;
}

Verdict SolvedCase::AssessOneLength(const TargetRecord& record, const Outcome& outcome) {
  const auto judge = [&](const Profile& profile) {
    return Judge(test_, Expected(profile.arithmetic), outcome, profile);
  };
  Verdict verdict = judge(record.profile);
  if (verdict.status == Status::kUnsupported && record.scope &&
      outcome.ending != Ending::kTooLarge) {
    verdict = FailedVerdict({FailureKind::kDeclined, kDeclinedInScope + outcome.message});
    verdict.trace = outcome.trace;
  }
  if (const auto label = std::ranges::find_if(verdict.paths, IsFallback);
      label != verdict.paths.end() && verdict.status == Status::kPass) {
    verdict.status = Status::kInconclusive;
    verdict.note = kFellBack + *label;
  }
  if (verdict.failure && outcome.vector_bits > 0) {
    Failure failure = *verdict.failure;
    failure.vector_bits = outcome.vector_bits;
    failure.message.insert(0, VectorLengthText(outcome.vector_bits));
    verdict.failure = std::make_shared<Failure>(std::move(failure));
  }
  if (!verdict.failure || record.Waive(traits_, verdict)) return verdict;
  if (IsNumeric(verdict.failure->kind) && !record.other_profiles.empty()) {
    Failure failure = *verdict.failure;
    AddHints(
        *ModeOf(test_.model), record.profile, record.other_profiles, FormatsThatHold(outcome),
        [&](const Profile& profile) { return judge(profile).status == Status::kPass; }, failure);
    verdict.failure = std::make_shared<Failure>(std::move(failure));
  }
  return verdict;
}

Verdict SolvedCase::Run(const TargetRecord& record, Target& target) {
  if (!record.Takes(traits_)) {
    return {.status = Status::kUnsupported, .note = record.scope ? kOutsideScope : kNotNamed};
  }
  Verdict verdict = Assess(record, OutcomeOn(record, target));
  if (verdict.failure && IsDueToMinus128(record, target, *verdict.failure)) {
    Failure failure = *verdict.failure;
    failure.message +=
        "\nthe reason is a weight of -128, which the quantization specification rules out: with "
        "-127 in its place, the case passes";
    verdict.failure = std::make_shared<Failure>(std::move(failure));
  }
  return verdict;
}

// A generated case says by its name that it has such weights, and a model's case does not.
bool SolvedCase::IsDueToMinus128(const TargetRecord& record, Target& target,
                                 const Failure& failure) const {
  if (!IsNumeric(failure.kind) || !traits_.Has("weight/min") || traits_.Has("values=minus128"))
    return false;
  SolvedCase legal(WithinSpecification(test_), record.profile.arithmetic);
  return legal.Assess(record, legal.OutcomeOn(record, target)).status == Status::kPass;
}

Outcome SolvedCase::OutcomeOn(const TargetRecord& record, Target& target) {
  if (!Expected(record.profile.arithmetic).undefined.empty()) return {};
  Follow(record.profile, target);
  Outcome outcome = target.Run(test_);
  const auto expects_damage = [&](const Waiver& waiver) { return waiver.ExpectsDamage(traits_); };
  if (std::ranges::any_of(record.waivers, expects_damage)) target.Restart();
  return outcome;
}

}  // namespace lockstep
