#include "tools/bench/measure.h"

#include "conformance/judge/judge.h"
#include "conformance/judge/profile_file.h"
#include "conformance/judge/target_record.h"
#include "conformance/targets/registry.h"
#include "models/ops/instance.h"
#include "tools/bench/peers.h"
#include "tools/bench/timed_port.h"

namespace lockstep::bench {

namespace {

// The first call of a case, and what it should give.
struct FirstCall {
  explicit FirstCall(const CaseSource& source) : test(source.Make()), instance(test.model) {
    test.calls.resize(1);
    expected = Expect(test, {});
    instance.Apply(test.calls[0]);
  }

  Case test;
  Instance instance;
  Expectation expected;
};

// A kernel beats the limit only if the probes were unlucky, in their turns or in how their pages
// share the cache. So they get more turns, on other memory.
Roofline::Bound LimitAgain(const lockstep_op& op, Roofline::Bound least, double seconds) {
  std::unique_ptr<Roofline> tries[4];
  for (auto& roofline : tries) {
    roofline = Roofline::Of(op);
    std::vector<Timed*> probes;
    for (const auto& probe : roofline->probes()) probes.push_back(probe.get());
    const Roofline::Bound bound = roofline->Combine(LeastTimes(probes, nullptr, seconds));
    if (bound.nanoseconds < least.nanoseconds) least = bound;
  }
  return least;
}

}  // namespace

void Timing::Record(double gross, double overhead) {
  constexpr double kNoiseOfOverhead = 0.1;
  if (gross - overhead > kNoiseOfOverhead * overhead) {
    nanoseconds = gross - overhead;
  } else {
    note = "its time is lost in the cost of a call";
  }
}

struct Bench::NativeTarget {
  std::string name;
  std::unique_ptr<Target> worker;
  const lockstep_port* port;
  Profile profile;

  // The worker goes first, so that a port that crashes is a result and not the end of the run.
  // What is timed must then give the very bits that were judged.
  std::unique_ptr<Timed> Admit(const FirstCall& call, Timing& timing) {
    const Case& test = call.test;
    if (!TargetRecord(worker->info()).Takes(TraitsOf(test))) {
      timing.note = StatusName(Status::kUnsupported);
      return nullptr;
    }
    const Outcome outcome = worker->Run(test);
    const Verdict verdict = profile.arithmetic == reference::Arithmetic{}
                                ? Judge(test, call.expected, outcome, profile)
                                : Judge(test, Expect(test, profile.arithmetic), outcome, profile);
    timing.wrong = IsFailure(verdict.status);
    if (verdict.status != Status::kPass && verdict.status != Status::kInconclusive) {
      timing.note =
          timing.wrong ? verdict.failure->message : std::string(StatusName(verdict.status));
      return nullptr;
    }
    auto timed = std::make_unique<TimedPort>(*port, profile.arithmetic, test);
    if (timed->first_output() != outcome.calls[0].outputs[0]) {
      timing.wrong = true;
      timing.note = "its output changes with the place of its buffers";
      return nullptr;
    }
    timing.scratch_bytes = timed->sizes().scratch;
    return timed;
  }
};

Bench::Bench(const BenchOptions& options) : seconds_(options.seconds) {
  for (const std::string& name : options.targets) {
    RequireNative(name);
    std::unique_ptr<Target> worker = OpenTarget(name, {.share = options.share});
    const Profile profile = LoadProfile(worker->info().profile, options.share);
    targets_.push_back({name, std::move(worker), &NativePort(name), profile});
  }
  if (options.peers) peers_ = std::make_unique<Peers>(options.share, options.avx2_peers);
}

Bench::~Bench() = default;

Measurement Bench::Measure(const Workload& workload) {
  FirstCall call(workload.source);
  const lockstep_op& op = call.instance.View();
  Measurement result{workload, MultiplyAdds(op)};

  std::vector<std::unique_ptr<Timed>> owned;  // one for each timing, or null
  for (NativeTarget& target : targets_) {
    owned.push_back(target.Admit(call, result.timings.emplace_back(Timing{target.name})));
  }
  if (peers_) {
    for (Peers::Peer& peer : peers_->Load(call.test, call.expected.calls[0].outputs[0])) {
      result.timings.push_back({.target = peer.name, .is_peer = true, .note = peer.note});
      owned.push_back(std::move(peer.timed));
    }
  }
  // The machine's speed drifts by more than an option costs, so an earlier time would not do.
  std::unique_ptr<Timed> plain;
  if (workload.plain) {
    FirstCall plain_call(*workload.plain);
    result.plain_multiply_adds = MultiplyAdds(plain_call.instance.View());
    plain = targets_.back().Admit(plain_call, result.plain);
  }

  std::unique_ptr<Timed> tiny;
  if (Timing ignored; peers_ && IsElementwise(op.mode))
    tiny = targets_.back().Admit(
        FirstCall({.make = [&] { return RecipeCase(TinyTwin(call.test)); }}), ignored);

  std::vector<Timed*> all;
  for (const auto& timed : owned) {
    if (timed) all.push_back(timed.get());
  }
  if (plain) all.push_back(plain.get());
  if (tiny) all.push_back(tiny.get());
  const std::unique_ptr<Roofline> roofline = Roofline::Of(op);
  if (roofline) {
    for (const auto& probe : roofline->probes()) all.push_back(probe.get());
  }
  Timed* const last_target = owned[targets_.size() - 1].get();
  const std::vector<double> times = LeastTimes(all, last_target, seconds_);
  size_t next = 0;
  for (size_t i = 0; i < owned.size(); ++i) {
    if (owned[i]) result.timings[i].Record(times[next++], owned[i]->Overhead());
  }
  if (plain) result.plain.nanoseconds = times[next++];
  if (tiny) result.call_nanoseconds = times[next++];
  if (roofline) result.roofline = roofline->Combine(std::span(times).subspan(next));
  if (result.BeatsLimit()) result.roofline = LimitAgain(op, *result.roofline, seconds_);
  return result;
}

}  // namespace lockstep::bench
