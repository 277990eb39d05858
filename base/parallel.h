// Dividing work among threads.
#pragma once

#include <cstdint>
#include <functional>

namespace lockstep {

inline constexpr int kMaxJobs = 256;

// The number itself, or for 0 the processors that this process may use. Throws past kMaxJobs.
int JobCount(int requested);

// Calls work(job, item) for items from 0 in rising order, on `jobs` threads, until a call returns
// false or throws. The first exception is thrown again here.
void ForEachInParallel(int64_t items, int jobs, const std::function<bool(int, int64_t)>& work);

}  // namespace lockstep
