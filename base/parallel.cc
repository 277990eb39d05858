#include "base/parallel.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "base/error.h"

namespace lockstep {

int JobCount(int requested) {
  if (requested > kMaxJobs) {
    throw InputError(fmt::format("--jobs {} is past the limit of {}", requested, kMaxJobs));
  }
  if (requested > 0) return requested;
  cpu_set_t allowed = {};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return std::clamp(CPU_COUNT(&allowed), 1, kMaxJobs);
}

void ForEachInParallel(int64_t items, int jobs, const std::function<bool(int, int64_t)>& work) {
  std::atomic<int64_t> next = 0;
  std::atomic<bool> stopped = false;
  std::atomic_flag thrown;
  std::exception_ptr first_exception;
  const auto loop = [&](int job) {
    try {
      // An item that has been taken is always done, so those done have no gaps.
      while (!stopped) {
        const int64_t item = next++;
        if (item >= items) break;
        if (!work(job, item)) stopped = true;
      }
    } catch (...) {
      if (!thrown.test_and_set()) first_exception = std::current_exception();
      stopped = true;
    }
  };
  {
    std::vector<std::jthread> threads;
    for (int job = 1; job < std::min<int64_t>(jobs, items); ++job) threads.emplace_back(loop, job);
    loop(0);
  }
  if (first_exception) std::rethrow_exception(first_exception);
}

}  // namespace lockstep
