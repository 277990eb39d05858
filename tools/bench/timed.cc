#include "tools/bench/timed.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>

namespace lockstep::bench {
namespace {

constexpr double kShortestTurnNanoseconds = 1e6;
constexpr int kFewestTurns = 3;

struct Turn {
  size_t timed;
  int64_t invocations;
};

}  // namespace

double ThreadNanoseconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

std::vector<double> LeastTimes(std::span<Timed* const> all, Timed* pace, double seconds) {
  const double turn_nanoseconds =
      std::max(kShortestTurnNanoseconds, pace ? std::min(pace->Time(1), seconds * 1e9) : 0);
  std::vector<double> least(all.size(), HUGE_VAL);
  std::vector<Turn> turns;
  for (size_t i = 0; i < all.size(); ++i) {
    const double once = std::max(all[i]->Time(1), 1.0);
    if (once > seconds * 1e9) {
      least[i] = once;
      continue;
    }
    const double invocations = std::max(std::round(turn_nanoseconds / once), 1.0);
    const double count = std::ceil(seconds * 1e9 / (once * (invocations + 1)));
    turns.insert(turns.end(), std::max(static_cast<int>(count), kFewestTurns),
                 {i, static_cast<int64_t>(invocations)});
  }
  std::ranges::shuffle(turns, std::minstd_rand(static_cast<uint64_t>(ThreadNanoseconds())));
  for (const auto& [timed, invocations] : turns)
    least[timed] = std::min(least[timed], all[timed]->Time(invocations));
  return least;
}

}  // namespace lockstep::bench
