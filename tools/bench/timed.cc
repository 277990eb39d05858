#include "tools/bench/timed.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <string>

namespace lockstep::bench {
namespace {

constexpr double kShortestTurnNanoseconds = 1e6;
constexpr int kFewestTurns = 3;

class LeastTimeReporter : public benchmark::BenchmarkReporter {
 public:
  explicit LeastTimeReporter(std::vector<double>& least) : least_(least) {}

  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      double& least = least_[std::stoi(run.run_name.function_name)];
      least = std::min(least, run.GetAdjustedRealTime());
    }
  }

 private:
  std::vector<double>& least_;
};

}  // namespace

double ThreadNanoseconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

std::vector<double> LeastTimes(std::span<Timed* const> all, Timed* pace, double seconds) {
  static char program[] = "lockstep", interleave[] = "--benchmark_enable_random_interleaving=true";
  static char* arguments[] = {program, interleave};
  static int argument_count = std::size(arguments);
  benchmark::Initialize(&argument_count, arguments);

  const double turn_nanoseconds =
      std::max(kShortestTurnNanoseconds, pace ? std::min(pace->Time(1), seconds * 1e9) : 0);
  std::vector<double> least(all.size(), HUGE_VAL);
  bool any_turns = false;
  for (size_t i = 0; i < all.size(); ++i) {
    Timed* const timed = all[i];
    const double once = std::max(timed->Time(1), 1.0);
    if (once > seconds * 1e9) {
      least[i] = once;
      continue;
    }
    const double count = std::max(std::round(turn_nanoseconds / once), 1.0);
    const double turns = std::ceil(seconds * 1e9 / (once * (count + 1)));
    const auto turn = [timed](benchmark::State& state) {
      const int64_t invocations = state.max_iterations;
      while (state.KeepRunningBatch(invocations)) {
        state.SetIterationTime(timed->Time(invocations) * static_cast<double>(invocations) / 1e9);
      }
    };
    benchmark::RegisterBenchmark(std::to_string(i).c_str(), turn)
        ->UseManualTime()
        ->Iterations(static_cast<int64_t>(count))
        ->Repetitions(std::max(static_cast<int>(turns), kFewestTurns));
    any_turns = true;
  }
  LeastTimeReporter reporter(least);
  if (any_turns) benchmark::RunSpecifiedBenchmarks(&reporter, "all");
  benchmark::ClearRegisteredBenchmarks();
  return least;
}

}  // namespace lockstep::bench
