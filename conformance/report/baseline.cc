#include "conformance/report/baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/words.h"
#include "conformance/judge/evidence.h"
#include "conformance/report/groups.h"
#include "models/recipe/recipe.h"

namespace lockstep {
namespace {

// Such as "port:"; empty for a target that has a name of its own.
std::string_view KindOf(const TargetRecord& target) {
  return std::string_view(target.info.name).substr(0, target.info.name.find(':') + 1);
}

const TargetRecord* Counterpart(const TargetRecord& target, const Report& run, const Report& old) {
  // Earlier releases stored a command with its values.
  for (const std::string& name : {target.info.typed_name(), target.info.name}) {
    for (const TargetRecord& candidate : old.targets) {
      if (candidate.info.name == name) return &candidate;
    }
  }
  // A port's path differs from one checkout to the next.
  const std::string_view kind = KindOf(target);
  const bool only_one = !kind.empty() && std::ranges::count(run.targets, kind, KindOf) == 1 &&
                        std::ranges::count(old.targets, kind, KindOf) == 1;
  if (only_one) return &*std::ranges::find(old.targets, kind, KindOf);
  // The pinned release is one more build of the wheel.
  const auto is_wheel = [](const TargetRecord& one) {
    return one.info.name == "litert" || KindOf(one) == "litert:";
  };
  const bool two_wheels = is_wheel(target) && std::ranges::count_if(run.targets, is_wheel) == 1 &&
                          std::ranges::count_if(old.targets, is_wheel) == 1;
  return two_wheels ? &*std::ranges::find_if(old.targets, is_wheel) : nullptr;
}

bool SameTerms(Profile a, const Profile& b) {
  a.name = b.name;
  return a == b;
}

// Release 0.1.0, whose reports have no `listed_digest`, judged these runtimes by a looser profile,
// or with waivers for their rounding.
bool WasRefined(const TargetRecord& before, const TargetRecord& now) {
  constexpr std::array<std::string_view, 3> kRefined[] = {{"litert", "litert", "litert-x86"},
                                                          {"litert-xnnpack", "xnnpack", "xnnpack"},
                                                          {"tvm", "tvm", "tvm"}};
  return std::ranges::count(kRefined,
                            std::array<std::string_view, 3>{now.info.name, before.profile.name,
                                                            now.profile.name}) > 0;
}

// It can take the whole program with it.
bool IsGrave(const Verdict& verdict) {
  return verdict.status != Status::kFail || verdict.failure->kind == FailureKind::kMemory;
}

// One file can be named in many ways.
std::string KeyOf(std::string_view name) {
  constexpr std::string_view kInputMark = "input=";
  if (const size_t mark = name.rfind(kInputMark); mark != name.npos && name.find('#') < mark)
    return KeyOf(name.substr(0, mark)).append(kInputMark) +
           KeyOf(name.substr(mark + kInputMark.size()));
  if (LooksLikeRecipe(name) && name.find_first_of("/#") == name.npos) return std::string(name);
  std::error_code error;
  const std::string key =
      std::filesystem::weakly_canonical(std::filesystem::absolute(name, error), error);
  return error ? std::string(name) : key;
}

// An id that the file did not give is only a position, which says nothing from one day to the next.
bool IsSameWaiver(const Waiver& one, const Waiver& other) {
  return (one.id == other.id && !one.id.starts_with('#')) ||
         (one.cases.text() == other.cases.text() && one.kinds == other.kinds &&
          one.message == other.message && one.max_error == other.max_error);
}

// Whether a model or a folder of this path would give a case of this key.
bool ComesFrom(std::string_view name, const std::string& given_path) {
  const std::string path = KeyOf(given_path);
  if (!name.starts_with(path)) return false;
  name.remove_prefix(path.size());
  return name.empty() || name[0] == '#' || name[0] == '/' || path.ends_with('/');
}

}  // namespace

Baseline::Baseline(const std::string& path, LooseReport stored, const Report& run)
    : path_(path), stored_(std::make_unique<LooseReport>(std::move(stored))) {
  const Report& old = stored_->head;
  const auto refusal = [&](const std::string& cause) {
    return InputError(fmt::format("{} cannot be the baseline of this run: {}", path, cause));
  };
  if (!run.suite.empty() && old.suite != run.suite) {
    throw refusal(fmt::format("it is of {}, not of the suite {}",
                              old.suite.empty() ? "other cases" : old.suite, run.suite));
  }
  if (old.seed != run.seed)
    throw refusal(fmt::format("its seed is {}, not {}", old.seed, run.seed));
  bool shares_a_target = false;
  for (const TargetRecord& target : run.targets) {
    Past& past = past_.emplace_back();
    const TargetRecord* const before = Counterpart(target, run, old);
    if (!before) continue;
    shares_a_target = true;
    past.name = before->info.name;
    if (!before->info.capabilities().delegate != !target.info.capabilities().delegate)
      throw refusal("only one of the two has a --delegate");
    const std::set<std::string> lengths = target.info.capabilities().vector_bits;
    for (const std::string& bits : before->info.capabilities().vector_bits) {
      if (!lengths.empty() && !lengths.contains(bits))
        throw refusal(fmt::format("only it has vectors of {} bits; see --vector-bits", bits));
    }
    // A baseline says nothing of operators that it has no case of, and may be older than they are.
    const Profile then = WithChoicesOnlyFor(OperatorsIn(old), before->profile),
                  now = WithChoicesOnlyFor(OperatorsIn(old), target.profile);
    const bool is_comparable =
        SameTerms(then, now) || (old.listed_digest.empty() && WasRefined(*before, target));
    if (!is_comparable) past.loosened = Join(Loosenings(now, then), "; ");
    if (!is_comparable && past.loosened.empty()) {
      throw refusal(fmt::format("it judged {} by a profile ({}) that differs from this run's ({})",
                                before->info.name, before->profile.name, target.profile.name));
    }
    for (const Waiver& waiver : target.waivers) {
      // A case that writes out of bounds passes only by luck.
      if (std::ranges::count(waiver.kinds, FailureKind::kMemory) > 0) continue;
      if (std::ranges::any_of(before->waivers, std::bind_front(IsSameWaiver, waiver)))
        past.old_waivers.insert(waiver.id);
    }
    for (const NamedResult& result : stored_->results) {
      if (result.target == before->info.name) past.verdicts[KeyOf(result.name)] = &result.verdict;
    }
  }
  if (!shares_a_target) {
    std::vector<std::string> names;
    for (const TargetRecord& target : old.targets) names.push_back(target.info.name);
    throw refusal("it has none of this run's targets, only " + Join(names, ", "));
  }
}

const Verdict* Baseline::Before(size_t target, std::string_view case_name) const {
  const auto found = past_[target].verdicts.find(KeyOf(case_name));
  return found == past_[target].verdicts.end() ? nullptr : found->second;
}

void Baseline::RequireSharedCase(const std::vector<CaseSource>& listed,
                                 const Selection& filter) const {
  std::unordered_set<std::string> keys;
  for (const NamedResult& result : stored_->results) keys.insert(KeyOf(result.name));
  for (const CaseResults& results : stored_->head.cases) {
    if (!filter.Matches(results.traits)) keys.erase(KeyOf(results.name));
  }
  const auto is_shared = [&](const CaseSource& source) {
    return keys.contains(KeyOf(source.name));
  };
  if (!listed.empty() && std::ranges::none_of(listed, is_shared)) {
    throw InputError(
        fmt::format("{} cannot be the baseline of this run: they share no case", path_));
  }
}

bool Baseline::HasGroupFor(const Past& past, const CaseResults& results, const Verdict& now) const {
  Report& old = past.report;
  std::call_once(past.grouped, [&] {
    old.targets = {TargetRecord(TargetInfo())};
    for (const CaseResults& known : stored_->head.cases) {
      const auto found = past.verdicts.find(KeyOf(known.name));
      if (found != past.verdicts.end()) old.cases.emplace_back(known).verdicts = {*found->second};
    }
    old.groups = GroupFailures(old);
  });
  return std::ranges::any_of(old.groups, [&](const FailureGroup& group) {
    const auto is_in_mode = [&](size_t index) { return old.cases[index].mode == results.mode; };
    const bool on_path = group.path.empty() || group.path == now.failure->function ||
                         std::ranges::count(now.paths, group.path) > 0;
    return on_path && (!IsGrave(now) || IsGrave(old.cases[group.example].verdicts[0])) &&
           std::ranges::any_of(group.cases, is_in_mode) &&
           Selection(group.selection).Matches(results.traits);
  });
}

bool Baseline::IsWorse(size_t target, const CaseResults& results) const {
  const Verdict& now = results.verdicts[target];
  const Verdict* const before = Before(target, results.name);
  if (IsFailure(now.status)) {
    if (!before && results.followed) return !HasGroupFor(past_[target], results, now);
    return !before || !IsFailure(before->status) || (IsGrave(now) && !IsGrave(*before));
  }
  if (!before || before->status != Status::kPass || now.note == kNotRun) return false;
  // Earlier releases passed what a fallback had computed.
  if (std::ranges::any_of(before->paths, IsFallback)) return false;
  if (now.note.starts_with(kFellBack)) return true;
  // A new waiver accepts the failure on purpose. An old one would hide it.
  if (now.status == Status::kWaived) {
    return past_[target].old_waivers.contains(now.note);
  }
  return now.status == Status::kUnsupported || now.status == Status::kInvalid;
}

void Baseline::CompareTheRest(const Report& run, const std::vector<CaseSource>& listed,
                              Comparison& comparison) const {
  std::unordered_set<std::string> ran, elsewhere;
  for (const CaseResults& results : run.cases) ran.insert(KeyOf(results.name));
  for (const CaseSource& source : listed) elsewhere.insert(KeyOf(source.name));
  const Report& old = stored_->head;
  const Selection filter(run.filter);
  std::unordered_map<std::string_view, const CaseResults*> described;
  for (const CaseResults& results : old.cases) described[results.name] = &results;
  const auto selected = [&](const std::string& name) {
    const auto gives_it = [&](const std::string& path) { return ComesFrom(KeyOf(name), path); };
    const bool of_suite = !run.suite.empty() && std::ranges::none_of(old.paths, gives_it);
    if (!of_suite && std::ranges::none_of(run.paths, gives_it)) return false;
    const auto found = described.find(name);
    if (found == described.end()) return run.filter.empty() && run.shard.index == 1;
    return filter.Matches(found->second->traits) && run.shard.Holds(found->second->position);
  };
  for (const NamedResult& result : stored_->results) {
    const std::string key = KeyOf(result.name);
    if (const auto found = described.find(result.name);
        found != described.end() && found->second->followed)
      continue;
    const auto past = std::ranges::find(past_, result.target, &Past::name);
    if (past != past_.end() && ran.contains(key)) continue;
    if (past == past_.end() || elsewhere.contains(key) || !selected(result.name)) {
      comparison.narrower = true;
    } else if (result.verdict.status == Status::kPass && !run.stopped_early) {
      comparison.worse.push_back(
          {static_cast<size_t>(past - past_.begin()), result.name, Status::kPass});
    }
  }
}

Comparison Baseline::Compare(const Report& run, const std::vector<CaseSource>& listed) const {
  Comparison comparison = {.file = path_};
  for (size_t target = 0; target < past_.size(); ++target) {
    if (past_[target].loosened.empty()) continue;
    comparison.worse.push_back({.target = target,
                                .case_name = "the profile " + run.targets[target].profile.name,
                                .loosened = past_[target].loosened});
  }
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const std::string& name = run.cases[index].name;
    for (size_t target = 0; target < run.targets.size(); ++target) {
      const Verdict& now = run.cases[index].verdicts[target];
      const Verdict* const before = Before(target, name);
      comparison.absent += !before && !run.cases[index].followed;
      comparison.better += before && before->status != Status::kPass && now.status == Status::kPass;
      if (IsWorse(target, run.cases[index])) {
        comparison.worse.push_back(
            {target, name, before ? std::optional(before->status) : std::nullopt, now.status});
      } else if (IsFailure(now.status)) {
        comparison.known.emplace(index, target);
      }
    }
  }
  CompareTheRest(run, listed, comparison);
  return comparison;
}

bool Failed(const CaseResults& results, const Baseline* baseline) {
  for (size_t target = 0; target < results.verdicts.size(); ++target) {
    const Verdict& verdict = results.verdicts[target];
    if (baseline ? baseline->IsWorse(target, results) : IsFailure(verdict.status)) return true;
  }
  return false;
}

}  // namespace lockstep
