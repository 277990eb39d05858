// Something that can be timed, and how.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::bench {

class Timed {
 public:
  virtual ~Timed() = default;

  // The mean CPU time in nanoseconds of `count` invocations, after one that warms the caches.
  virtual double Time(int64_t count) = 0;
  // The part of that which is not the kernel's doing, such as the cost of a call from Python.
  virtual double Overhead() const { return 0; }
};

// The least time of each. They take turns in random order for about `seconds` each, so that
// whatever else the machine does falls on all of them alike.
// A short turn is more likely to pass undisturbed, so none is shorter than an invocation of `pace`,
// which may be null.
std::vector<double> LeastTimes(std::span<Timed* const> all, Timed* pace, double seconds);

double ThreadNanoseconds();

template <typename Invoke>
double MeanNanoseconds(int64_t count, Invoke invoke) {
  invoke();
  const double start = ThreadNanoseconds();
  for (int64_t i = 0; i < count; ++i) invoke();
  return (ThreadNanoseconds() - start) / static_cast<double>(count);
}

}  // namespace lockstep::bench
