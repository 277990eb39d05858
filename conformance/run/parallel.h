// Dividing work among threads and machines.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace lockstep {

inline constexpr int kMaxJobs = 256;

struct Shard {
  int index = 1;  // from 1
  int count = 1;

  // "I/N". Throws InputError.
  static Shard Parse(std::string_view text);
  std::string Text() const;
  bool Holds(int64_t position) const { return position % count == index - 1; }
};

// The number itself, or for 0 the processors that this process may use. Throws past kMaxJobs.
int JobCount(int requested);

// Calls work(job, item) for items from 0 in rising order, on `jobs` threads, until a call returns
// false or throws. The first exception is thrown again here.
void ForEachInParallel(int64_t items, int jobs, const std::function<bool(int, int64_t)>& work);

}  // namespace lockstep
