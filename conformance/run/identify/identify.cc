// Runs the cases until one fails, takes the tightest profile that explains all such cases so far,
// and goes on with the cases that this may change.
#include "conformance/run/identify/identify.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "base/words.h"
#include "conformance/run/case_loop.h"
#include "conformance/run/identify/answered_case.h"
#include "conformance/run/identify/coarseness.h"

namespace lockstep {
namespace {

// In an LSTM several activations share one allowance, so plain cases understate their error.
constexpr double kActivationReach = 8;
// The width of an LSTM's usual bounds, in activation errors, with room to spare.
constexpr double kWidthPerActivationError = 30, kMostWeakWidth = 0.25;

class Identifier {
 public:
  Identifier(const std::vector<CaseSource>& sources, TargetPool& pool,
             const std::vector<Profile>& built_in, const CheckOptions& options)
      : sources_(sources),
        pool_(pool),
        built_in_(built_in),
        options_(options),
        record_(pool.records()[0]),
        passes_(sources.size()) {
    record_.other_profiles.clear();
    record_.profile =
        coarsest_ = {.name = "", .full_weight_range = record_.profile.full_weight_range};
  }

  Identification Run() && {
    while (const std::optional<int64_t> position = FirstFailure()) {
      AnsweredCase& failing =
          failing_.emplace_back(sources_[*position].Make(), record_, pool_.Get(0, 0));
      if (measured_.insert(failing.mode()).second)
        MeasureCoarseness(failing.mode(), record_, pool_.Get(0, 0), coarsest_);
      const std::optional<Profile> tightest = Tightest();
      // A case that fails only at times comes back under the same profile.
      if (!tightest || *tightest == record_.profile) return Refusal(failing);
      record_.profile = *tightest;
    }
    Identification result = {record_.profile, {.targets = {record_}}};
    for (Pass& pass : passes_) {
      if (pass.results.mode) result.report.cases.push_back(std::move(pass.results));
    }
    return result;
  }

 private:
  struct Pass {
    bool done = false;
    CaseResults results;  // with no mode for a case that is left out
    Profile under;
  };

  // What is wrong even where plain cases are allowed for is the bug.
  Identification Refusal(AnsweredCase& failing) const {
    Profile profile =
        WithActivationError(std::max(coarsest_.activation_error, record_.profile.activation_error));
    for (const Switch& key : Switches()) {
      if (key.effect != Switch::kCoarse && key.IsChanged(record_.profile)) key.Flip(profile);
    }
    for (const MethodChoice& choice : Choices()) {
      if (!choice.meaning.empty() && choice.IsMadeIn(record_.profile)) choice.MakeIn(profile);
    }
    const Verdict& verdict = failing.FailsUnder(profile) ? failing.Under(profile) : last_failure_;
    return {.profile = profile,
            .unexplained = failing.test().name,
            .message = verdict.failure ? verdict.failure->message : verdict.note};
  }

  std::optional<int64_t> FirstFailure() {
    std::mutex mutex;
    std::optional<int64_t> first;
    const auto progress = [&](int64_t done, int64_t total) {
      if (options_.progress) options_.progress(done, total, std::ssize(failing_));
    };
    const CaseLoop loop = {
        .jobs = pool_.jobs(), .progress = progress, .shard = options_.shard, .stop = pool_.stop};
    const std::string trouble = ForEachCase(sources_, loop, [&](int job, int64_t position) {
      const Verdict verdict = Check(job, position);
      const std::scoped_lock lock(mutex);
      if (RulesOut(verdict) && position < first.value_or(INT64_MAX)) {
        first = position;
        last_failure_ = verdict;
      }
      return !first;
    });
    if (!trouble.empty()) throw InputError(trouble);
    return first;
  }

  Verdict Check(int job, int64_t position) {
    Pass& pass = passes_[position];
    const Profile& profile = record_.profile;
    if (pass.done &&
        (!pass.results.mode || pass.under == AsItMattersIn(*pass.results.mode, profile)))
      return {};
    pass = {.done = true};
    if (!sources_[position].problem.empty()) return {};
    auto solved = SolvedCase::IfSelected(sources_[position], profile.arithmetic,
                                         {&options_.filter, 1}, {&record_, 1});
    if (!solved || solved->traits().Has("invalid")) return {};
    const Verdict verdict = solved->Run(record_, pool_.Get(job, 0));
    const Mode mode = *ModeOf(solved->test().model);
    pass = {!RulesOut(verdict),
            {.mode = mode, .traits = solved->traits(), .verdicts = {verdict}},
            AsItMattersIn(mode, profile)};
    return verdict;
  }

  std::optional<Profile> Tightest() {
    const double measured = coarsest_.activation_error;
    const double most =
        measured == Profile().activation_error ? measured : kActivationReach * measured;
    for (const double error : kActivationErrors) {
      if (error < measured || error > std::min(most, MostActivationError(coarsest_))) continue;
      for (const Profile& variant : ExactVariantsOf(WithActivationError(error))) {
        if (std::optional<Profile> chosen = WithChoicesThatExplain(variant)) return chosen;
      }
    }
    return std::nullopt;
  }

  // The operators' choices do not bear on each other.
  std::optional<Profile> WithChoicesThatExplain(Profile profile) {
    for (const OperatorRow& op : kOperators) {
      const auto is_of_op = [&](const AnsweredCase& one) { return one.test().model.op == op.op; };
      if (std::ranges::none_of(failing_, is_of_op)) continue;
      const std::vector<Profile> variants = ExactChoicesOf(op.op, profile);
      const auto found = std::ranges::find_if(variants, [&](const Profile& variant) {
        return std::ranges::none_of(
            failing_, [&](AnsweredCase& one) { return is_of_op(one) && one.FailsUnder(variant); });
      });
      if (found == variants.end()) return std::nullopt;
      profile = *found;
    }
    return profile;
  }

  Profile WithActivationError(double error) const {
    Profile profile = coarsest_;
    profile.activation_error = error;
    // Two digits, so that the file reads well.
    const double width = std::stod(fmt::format("{:.2g}", kWidthPerActivationError * error));
    profile.weak_width = std::clamp(width, profile.weak_width, kMostWeakWidth);
    for (const Profile& other : built_in_) {
      if (other.arithmetic.value_format == profile.arithmetic.value_format &&
          (other.sum_format == profile.sum_format || profile.sum_format == FloatFormat::kBfloat16))
        profile.weak_width = std::max(profile.weak_width, other.weak_width);
    }
    return profile;
  }

  const std::vector<CaseSource>& sources_;
  TargetPool& pool_;
  const std::vector<Profile>& built_in_;
  const CheckOptions& options_;
  TargetRecord record_;  // with the profile in hand
  Profile coarsest_;     // what plain cases have called for
  std::set<Mode> measured_;
  std::vector<Pass> passes_;
  std::list<AnsweredCase> failing_;  // each under some earlier profile
  Verdict last_failure_;
};

}  // namespace

Identification Identify(const std::vector<CaseSource>& sources, TargetPool& pool,
                        const std::vector<Profile>& built_in, const CheckOptions& options) {
  return Identifier(sources, pool, built_in, options).Run();
}

std::string Description(const Profile& profile) {
  std::vector<std::string> phrases;
  if (profile.has_narrow_floats()) phrases.push_back(FormatsText(profile));
  for (const Switch& key : Switches()) {
    if (key.IsChanged(profile)) phrases.emplace_back(key.meaning);
  }
  for (const MethodChoice& choice : Choices()) {
    if (!choice.meaning.empty() && choice.IsMadeIn(profile)) phrases.emplace_back(choice.meaning);
  }
  if (profile.activation_error > Profile().activation_error)
    phrases.push_back(fmt::format("sigmoid and tanh within {}", profile.activation_error));
  return phrases.empty() ? "the arithmetic of LiteRT's reference kernels" : Join(phrases, ", ");
}

std::string IdentifiedProfileText(const std::string& target, const Profile& profile) {
  std::string text = fmt::format("# {}: {}\nformat = 1\n", target, Description(profile));
  for (const std::string& key : ChangedKeys({}, profile)) text += key + '\n';
  return text;
}

}  // namespace lockstep
