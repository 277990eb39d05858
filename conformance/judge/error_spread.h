// The statistical bound on a whole call of one direction: on the root mean square of its outputs'
// errors, and on their mean. See docs/judging.md.
#pragma once

#include <string>

#include "conformance/judge/tally.h"

namespace lockstep {

class ErrorSpread {
 public:
  void Add(Position position, double y, Interval bound);

  // Which limit the errors are past, or nothing. Only those within a row of `width` outputs count
  // as independent.
  std::string Excess(int width) const;

  struct Worst {
    Position position;
    double y = 0, exact = 0, error = 0, deviations = 0;
  };
  const Worst& worst() const { return worst_; }

 private:
  // Of each error beyond its interval, in units of its noise.
  double count_ = 0, squares_ = 0, upward_ = 0, outward_ = 0;
  Worst worst_;
};

}  // namespace lockstep
