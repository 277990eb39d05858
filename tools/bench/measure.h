// Judging and then timing each target on one workload.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/bench/roofline.h"
#include "tools/bench/workloads.h"

namespace lockstep::bench {

struct Timing {
  std::string target;
  bool is_peer = false;
  std::optional<double> nanoseconds;
  std::string note;    // why there is no time; for a peer with one, its version
  bool wrong = false;  // it failed the judge
  size_t scratch_bytes = 0;

  // Sets the time less the overhead, or the note if too little is left to mean anything.
  void Record(double gross, double overhead);
};

struct Measurement {
  Workload workload;
  int64_t multiply_adds = 0;
  std::optional<Roofline::Bound> roofline;
  std::vector<Timing> timings;  // the targets in order, then the peers

  // Of the last target on the tiny twin of an elementwise operator, if peers have theirs taken off.
  double call_nanoseconds = 0;

  // For a variant: the last target on the plain case, timed in turn with it.
  Timing plain;
  int64_t plain_multiply_adds = 0;

  // The timing that ratios are about: that of the last target.
  const Timing& focus() const { return *(std::ranges::find(timings, true, &Timing::is_peer) - 1); }
  bool BeatsLimit() const {
    return roofline && focus().nanoseconds && *focus().nanoseconds < roofline->nanoseconds;
  }
};

struct BenchOptions {
  std::string share;
  std::vector<std::string> targets;
  bool peers = false, avx2_peers = false;
  double seconds = 0.2;  // for each workload and target
};

class Bench {
 public:
  // Starts the targets. Throws InputError.
  explicit Bench(const BenchOptions& options);
  ~Bench();

  Measurement Measure(const Workload& workload);

 private:
  struct NativeTarget;

  double seconds_;
  std::vector<NativeTarget> targets_;
  std::unique_ptr<class Peers> peers_;
};

}  // namespace lockstep::bench
