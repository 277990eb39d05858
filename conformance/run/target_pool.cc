#include "conformance/run/target_pool.h"

#include <algorithm>

#include "base/error.h"

namespace lockstep {

TargetPool::TargetPool(const std::vector<std::string>& names, const Terms& terms,
                       TargetOptions options, int jobs)
    : options_(std::move(options)), targets_(jobs) {
  options_.stop = [this] { return stop(); };
  for (const std::string& name : names) {
    if (std::ranges::count(names_, name) > 0) continue;
    names_.push_back(name);
    crash_streaks_.emplace_back();
    targets_[0].push_back(OpenTarget(name, options_));
    TargetInfo info = targets_[0].back()->info();
    // Commands that differ only in their values need names of their own, which a comment gives.
    const auto has_name = [&](const TargetRecord& other) { return other.info.name == info.name; };
    if (std::ranges::any_of(records_, has_name) && !info.as_typed.empty())
      info.name += " # target " + std::to_string(names_.size());
    records_.push_back(TargetRecord::Load(info, terms, options_.share));
    Follow(records_.back().profile, *targets_[0].back());
  }
  for (auto& of_job : targets_) of_job.resize(names_.size());
}

Target& TargetPool::Get(int job, size_t index) {
  std::unique_ptr<Target>& target = targets_[job][index];
  if (target) return *target;
  target = OpenTarget(names_[index], options_);
  Follow(records_[index].profile, *target);
  if (IsAnotherBuild(records_[index].info.identity, target->info().identity)) {
    target.reset();
    throw InputError("target " + names_[index] + " was rebuilt during the run");
  }
  return *target;
}

}  // namespace lockstep
