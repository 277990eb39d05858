#pragma once

#include <optional>
#include <vector>

#include "conformance/judge/interval.h"

namespace lockstep {

// What a profile lets one element be, besides the reference's result.
struct Allowed {
  // Of the profile's floats. If not, no result is wrong.
  bool in_range = true;
  std::vector<double> others;     // single results that are right too
  std::optional<Interval> range;  // of results that are
  std::optional<double> exact;    // to measure the error from, where one is expected
};

}  // namespace lockstep
