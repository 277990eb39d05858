#include "conformance/run/case_loop.h"

#include <mutex>

#include "base/error.h"
#include "base/parallel.h"

namespace lockstep {

std::string ForEachCase(const std::vector<CaseSource>& sources, const CaseLoop& loop,
                        const std::function<bool(int job, int64_t position)>& work) {
  const auto [index, count] = loop.shard;
  const int64_t total = (std::ssize(sources) - loop.first + count - index) / count;
  std::mutex mutex;
  std::string trouble;
  int64_t done = 0;
  const auto run = [&](int job, int64_t position) {
    try {
      if (loop.stop && loop.stop()) throw Stopped();
      const bool goes_on = work(job, position);
      const std::scoped_lock lock(mutex);
      if (loop.progress) loop.progress(++done, total);
      return goes_on && trouble.empty();
    } catch (const InputError& error) {
      const std::scoped_lock lock(mutex);
      if (trouble.empty()) trouble = CauseAt(sources[position].name, error);
      return false;
    }
  };
  ForEachInParallel((total + loop.batch - 1) / loop.batch, loop.jobs, [&](int job, int64_t batch) {
    for (int64_t at = batch * loop.batch; at < std::min(total, (batch + 1) * loop.batch); ++at) {
      if (!run(job, loop.first + at * count + index - 1)) return false;
    }
    return true;
  });
  return trouble;
}

}  // namespace lockstep
