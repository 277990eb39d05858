// Collects the comparisons of one case, element by element, into a verdict.
#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "conformance/judge/interval.h"
#include "conformance/judge/verdict.h"

namespace lockstep {

struct Position {
  int step = -1, row = -1;
  int64_t element = 0;
};

inline Position StatePosition(int64_t index, int64_t width) {
  return {.row = static_cast<int>(index / width), .element = index % width};
}

// "step 3, row 0, element 5" in an output, after its name if it is given one, or else "state c, row
// 0, element 5".
std::string PlaceText(Position position, std::string_view name);

class Tally {
 public:
  // Starts a call, whose output is pictured as `steps` by `cells`.
  void BeginCall(int call, int64_t steps, int64_t cells);
  // Error over bound for one output element; above 1 it is wrong.
  void Picture(int64_t step, int64_t cell, double ratio);

  // A wrong element. For the first, `describe` gives the place, the value and what was allowed.
  template <typename Describe>
  void Wrong(FailureKind kind, Position position, double error, Describe describe) {
    if (!failure_) First(kind, position, describe());
    ++failure_->wrong_elements;
    if (std::isnan(error)) error = INFINITY;
    failure_->max_error = std::max(failure_->max_error, error);
    if (!spread) failure_->first_error = std::max(failure_->first_error, error);
  }
  bool failed() const { return failure_.has_value(); }

  // Of the outputs so far: how many, how many of those say little, and whether one constant would
  // have passed for all.
  int64_t elements = 0, weak = 0;
  bool constant_passes = true;
  double bound_used = 0;
  bool spread = false;  // what is being compared follows from something wrong

  Verdict Finish(bool constant_on_purpose) &&;

 private:
  void First(FailureKind kind, Position position, const std::string& description);
  void EndCall();

  int call_ = 0;
  int64_t counted_ = 0;  // elements of the calls before this one
  int64_t largest_output_ = 0;
  ErrorMap map_;
  std::optional<Failure> failure_;
};

Verdict FailedVerdict(Failure failure);

}  // namespace lockstep
