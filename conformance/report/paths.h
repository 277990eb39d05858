// Which code path a failure is to be blamed on.
#pragma once

#include <map>
#include <string>

#include "conformance/report/report.h"

namespace lockstep {

struct PathTally {
  int64_t cases = 0, failures = 0;
};

// How surely the path's cases fail. It is 0 unless the path is a special one, and fails far more
// often than the rest of its mode.
double BlameOf(PathTally path, PathTally mode);

// By the path that they single out, which is a label or a function, or else empty.
std::map<std::string, std::vector<size_t>> FailuresByPath(const Report& report, size_t target,
                                                          std::span<const size_t> cases);

}  // namespace lockstep
