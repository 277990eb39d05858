#include "conformance/run/shrink/replayer.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "base/words.h"
#include "conformance/graph/judge_generated.h"
#include "conformance/graph/judge_graph.h"
#include "conformance/targets/protocol/effort.h"
#include "models/lowered/lowered.h"
#include "models/ops/sizes.h"
#include "models/recipe/rules.h"

namespace lockstep {
namespace {

constexpr size_t kMaxAnswers = 20'000;
constexpr int64_t kWorkPerTry = 200'000;
constexpr int kCrashCost = 40, kHangCost = 700;

MaybeFailure FailureOf(const Verdict& verdict) {
  if (!IsFailure(verdict.status)) return nullptr;
  Failure failure = *verdict.failure;
  failure.map = {};
  return std::make_shared<Failure>(std::move(failure));
}

// The last line, where a traceback has its cause, up to the first size or other detail.
std::string Gist(std::string_view message) {
  message = message.substr(0, message.find_last_not_of(" \n") + 1);
  message.remove_prefix(message.rfind('\n') + 1);
  message = message.substr(0, message.find_first_of("0123456789(["));
  return std::string(message.substr(0, 100));
}

}  // namespace

bool IsFatal(FailureKind kind) {
  return kind == FailureKind::kCrash || kind == FailureKind::kTimeout ||
         kind == FailureKind::kMemory;
}

std::string Symptom(const Failure& failure) {
  if (failure.vector_bits > 0) {
    const std::string length = VectorLengthText(failure.vector_bits);
    return Symptom({failure.kind, Replaced(failure.message, length, "")}) + ' ' + length;
  }
  if (IsNumeric(failure.kind)) return "value";
  if (failure.kind == FailureKind::kMemory) return "crash";
  if (failure.kind == FailureKind::kError) return "error: " + Gist(failure.message);
  // A sanitizer has shown where.
  if (const size_t frame = failure.message.find('\n' + std::string(kFrameStart));
      failure.kind == FailureKind::kCrash && frame != std::string::npos)
    return "crash" + std::string(Split(std::string_view(failure.message).substr(frame), "\n")[0]);
  return std::string(FailureKindName(failure.kind));
}

bool IsOffByOne(const Failure& failure, Mode mode) {
  return IsNumeric(failure.kind) && !IsFloat(Info(mode).values) && failure.first_error <= 1;
}

Replayer::Replayer(const TargetRecord& record, Target& target)
    : record_(record), quick_(record), target_(target) {
  quick_.other_profiles.clear();
}

Verdict Replayer::Noted(Verdict verdict) {
  fresh_ = verdict.failure && IsFatal(verdict.failure->kind);
  return verdict;
}

Verdict Replayer::Run(SolvedCase& solved) { return Noted(solved.Run(quick_, target_)); }

Verdict Replayer::Run(const GraphCase& test) {
  return Noted(JudgeGenerated(test, quick_, RunnerOf(target_)));
}

Verdict Replayer::Diagnose(const GraphCase& test) {
  fresh_ = false;
  return JudgeGraph(test, quick_, target_, /*reference=*/nullptr);
}

std::pair<Outcome, Verdict> Replayer::Observe(SolvedCase& solved) {
  if (!record_.Takes(solved.traits())) return {{}, Run(solved)};
  Outcome outcome = solved.OutcomeOn(quick_, target_);
  Verdict verdict = solved.Assess(quick_, outcome);
  fresh_ = false;
  for (const Outcome& other : outcome.at_other_lengths) {
    if (verdict.failure && verdict.failure->vector_bits == other.vector_bits)
      return {other, verdict};
  }
  return {std::move(outcome), std::move(verdict)};
}

MaybeFailure Replayer::Confirmed(const std::function<Verdict()>& run, bool confirm) {
  const bool was_fresh = fresh_;
  MaybeFailure failure = FailureOf(run());
  if (!failure || !confirm || was_fresh) return failure;
  Refresh();
  return FailureOf(run());
}

MaybeFailure Replayer::Try(const Case& test, bool confirm) {
  SolvedCase solved(test, record_.profile.arithmetic);
  return Confirmed([&] { return Run(solved); }, confirm);
}

MaybeFailure Replayer::Try(const Recipe& recipe, bool confirm) {
  if (answers_.size() >= kMaxAnswers) answers_.clear();
  const std::string text = RecipeText(recipe);
  if (const auto known = answers_.find(text); known != answers_.end()) {
    const auto& [failure, confirmed] = known->second;
    if (!failure || confirmed || !confirm) return failure;
    Refresh();
  }
  const bool confirmed = confirm || fresh_;
  const MaybeFailure failure = IsGraph(recipe)
                                   ? Confirmed([&] { return Run(GraphCaseOf(recipe)); }, confirm)
                                   : Try(RecipeCase(recipe), confirm);
  answers_[text] = {failure, confirmed};
  return failure;
}

void Replayer::Forget() {
  std::erase_if(answers_, [](const auto& entry) { return !entry.second.confirmed; });
  Refresh();
}

Outcome Replayer::RunInFreshWorker(const Case& test) {
  Refresh();
  fresh_ = false;
  return target_.Run(test);
}

void Replayer::Refresh() {
  if (!std::exchange(fresh_, true)) target_.Restart();
}

Search::Search(Replayer& replayer, const Failure& original, std::optional<Mode> mode,
               Options options)
    : replayer_(replayer),
      options_(std::move(options)),
      symptom_(Symptom(original)),
      is_stateless_(mode && !IsRecurrent(*mode)),
      deviation_(original.deviation) {}

MaybeFailure Search::TryLoosely(const Recipe& recipe) {
  const int64_t work = Work(recipe);
  if (exhausted_ || !Afford(work, recipe.calls.size(), recipe.host) || IsElsewhere(recipe) ||
      !Spend(work))
    return nullptr;
  const MaybeFailure failure = IfAlike(replayer_.Try(recipe, options_.confirm));
  // Only feedback turns a rounding error into a large one, so without it those are two bugs.
  const bool slighter = failure && is_stateless_ && failure->deviation < deviation_;
  if (!failure || slighter) return nullptr;
  return !options_.may_be_same_bug || options_.may_be_same_bug(recipe) ? failure : nullptr;
}

MaybeFailure Search::Try(const Recipe& recipe) {
  const MaybeFailure failure = TryLoosely(recipe);
  return IsSame(failure) ? failure : nullptr;
}

MaybeFailure Search::Try(const Case& test) {
  const int64_t work = Work(test);
  if (!Spend(work) || !Afford(work, test.calls.size(), test.host)) return nullptr;
  const MaybeFailure failure = IfAlike(replayer_.Try(test, options_.confirm));
  return IsSame(failure) ? failure : nullptr;
}

// In a sequence, a large error may begin with one step.
bool Search::IsSame(const MaybeFailure& failure) const {
  if (!failure || Symptom(*failure) != symptom_) return false;
  return failure->deviation == deviation_ || (!is_stateless_ && deviation_ == Deviation::kOther &&
                                              failure->deviation == Deviation::kOneStep);
}

bool Search::IsElsewhere(const Recipe& recipe) const {
  if (options_.elsewhere.empty()) return false;
  const Traits traits = WholeTraitsOf(recipe);
  return std::ranges::any_of(options_.elsewhere,
                             [&](const Selection& other) { return other.Matches(traits); });
}

bool Search::Spend(int64_t work) {
  exhausted_ |= options_.budget <= 0 || (options_.stop && options_.stop());
  if (exhausted_) return false;
  // However large the case, a few dozen tries are allowed: they soon make it smaller.
  options_.budget -= static_cast<int>(std::min<int64_t>(1 + work / kWorkPerTry, 40));
  return true;
}

// No try gets more than a quarter of what is left, so that smaller cases always have their turn.
bool Search::Afford(int64_t work, size_t calls, Host host) {
  const double effort = Effort(static_cast<double>(work), calls, host, replayer_.record().info);
  const bool affordable = effort <= options_.effort / 4;
  if (affordable) options_.effort -= effort;
  passed_over_ |= !affordable;
  return affordable;
}

MaybeFailure Search::IfAlike(MaybeFailure failure) {
  if (failure && IsFatal(failure->kind)) {
    options_.budget -= failure->kind == FailureKind::kTimeout ? kHangCost : kCrashCost;
  }
  return failure && Symptom(*failure) == symptom_ ? std::move(failure) : nullptr;
}

}  // namespace lockstep
