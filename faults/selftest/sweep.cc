#include "faults/selftest/sweep.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "conformance/run/case_loop.h"
#include "conformance/targets/protocol/conversation.h"
#include "conformance/targets/registry.h"
#include "conformance/targets/worker/port_server.h"

namespace lockstep::faults {
namespace {

// What one job runs its kernels on. They share one server, and so one pool of guarded memory.
class Job {
 public:
  explicit Job(const SweepOptions& options) : options_(options) {}

  Bytes Respond(const Fault& fault, const Bytes& request) {
    port_ = PlantedPort(options_.With(fault));
    return server_.Respond(request);
  }

  Settings settings() const {
    return {{kMicroLstmSetting, options_.hardware->is_micro ? "true" : "false"}};
  }

  Outcome RunInWorker(const Fault& fault, const Case& test) {
    std::unique_ptr<Target>& worker = workers_[&fault];
    if (!worker) worker = OpenTarget(options_.With(fault).TargetName(), {.share = options_.share});
    worker->settings = settings();
    return worker->Run(test);
  }

 private:
  const SweepOptions& options_;
  lockstep_port port_ = PlantedPort(Catalogue()[0]);
  PortServer server_{port_};
  std::map<const Fault*, std::unique_ptr<Target>> workers_;
};

// One case, with all that its kernels share. Most faults change nothing in most cases, and then
// there is nothing to judge.
class SharedCase {
 public:
  SharedCase(Case test, Job& job, const SweepOptions& options)
      : job_(job),
        options_(options),
        test_(std::move(test)),
        conversation_(test_, {.settings = job.settings()}),
        request_(conversation_.Request()),
        unplanted_(job.Respond(Catalogue()[0], request_)) {}

  const std::string& name() const { return test_.name; }

  std::optional<Failure> Run(const Fault& fault) {
    if (&fault == Catalogue().data()) return Assess(conversation_.ParseResponse(unplanted_));
    std::optional<Failure> failure;
    if (fault.may_crash || fault.on_threads) {
      failure = Assess(job_.RunInWorker(fault, test_));
    } else if (const Bytes response = job_.Respond(fault, request_);
               response != unplanted_ || fault.conforms()) {
      failure = Assess(conversation_.ParseResponse(response));
    }
    const bool proves_nothing =
        failure && !fault.conforms() && Assess(conversation_.ParseResponse(unplanted_));
    return proves_nothing ? std::nullopt : failure;
  }

 private:
  std::optional<Failure> Assess(const Outcome& outcome) {
    if (!expected_) expected_ = Expect(test_, options_.profile.arithmetic);
    if (options_.judge) return options_.judge(test_, *expected_, outcome);
    const Verdict verdict = Judge(test_, *expected_, outcome, options_.profile);
    return verdict.failure ? std::optional(*verdict.failure) : std::nullopt;
  }

  Job& job_;
  const SweepOptions& options_;
  const Case test_;
  const Conversation conversation_;
  const Bytes request_, unplanted_;
  std::optional<Expectation> expected_;
};

bool TouchesState(const Recipe& recipe) {
  return HasState(OpOf(recipe.mode)) && std::ranges::any_of(recipe.calls, [](CallKind call) {
           return call == CallKind::kWarm || call == CallKind::kResize;
         });
}

}  // namespace

std::vector<Detection> Sweep(const std::vector<CaseSource>& sources,
                             const std::vector<Planting>& plantings, const SweepOptions& options) {
  std::vector<Detection> results(plantings.size());
  std::deque<Job> jobs;
  for (int job = 0; job < options.jobs; ++job) jobs.emplace_back(options);
  std::mutex mutex;
  const auto run = [&](int job, int64_t item) {
    const Recipe recipe = ParseRecipe(sources[item].name);
    const bool in_scope = !options.hidden_state || !TouchesState(recipe);
    std::optional<SharedCase> shared;
    for (size_t index = 0; index < plantings.size(); ++index) {
      const Fault& fault = *plantings[index].fault;
      Detection& result = results[index];
      if (!in_scope || !(plantings[index].modes.Has(recipe.mode))) continue;
      const auto has_earlier_alarm = [&] { return result.first && result.first->position <= item; };
      if (const std::scoped_lock lock(mutex); has_earlier_alarm() && !fault.conforms()) continue;
      if (!shared) shared.emplace(sources[item].Make(), jobs[job], options);
      const std::optional<Failure> failure = shared->Run(fault);
      if (!failure) continue;
      const std::scoped_lock lock(mutex);
      result.alarms += fault.conforms();
      if (!has_earlier_alarm()) {
        result.first = {item + 1, shared->name(), failure->kind, failure->message};
      }
    }
    return true;
  };
  const std::string trouble = ForEachCase(sources, {options.jobs, options.progress}, run);
  if (!trouble.empty()) throw InputError(trouble);
  return results;
}

}  // namespace lockstep::faults
