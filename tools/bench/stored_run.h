// Holds a run of `bench` against a stored one. Times of different runs do not compare, since a
// machine's speed drifts. Ratios to the same rival do.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tools/bench/measure.h"

namespace lockstep::bench {

// How many times faster than `rival` the last target was, and is.
struct Change {
  std::string name, rival;
  double before = 0, now = 0;

  double ratio() const { return now / before; }
};

class StoredRun {
 public:
  // Throws InputError, also if the file has no time of `target`.
  StoredRun(const std::string& path, const std::string& target);

  // For each row that both runs timed on the same case, beside the same rival.
  std::vector<Change> Compare(std::span<const Measurement> measurements) const;

 private:
  struct Time {
    double nanoseconds;
    std::string version;  // of a peer
  };

  std::string target_;
  std::map<std::string, std::map<std::string, Time>> times_;  // by case and target
};

std::string ChangeLines(std::span<const Change> changes, size_t rows);

}  // namespace lockstep::bench
