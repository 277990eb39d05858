// Collects the comparisons of one case, element by element, into a verdict.
#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "base/array.h"
#include "conformance/judge/interval.h"
#include "conformance/judge/verdict.h"

namespace lockstep {

struct Position {
  int step = -1, row = -1;
  int64_t element = 0;
  bool backward = false;
};

inline Position StatePosition(int64_t index, int64_t width, bool backward = false) {
  return {.row = static_cast<int>(index / width), .element = index % width, .backward = backward};
}

// "step 3, row 0, element 5" in an output, after its name if it is given one, or else "state c, row
// 0, element 5".
std::string PlaceText(Position position, std::string_view name);

// For a wrong value of that type. `error` is how far it is from the right one.
Deviation DeviationOf(Type type, double got, double right, double error);

// The errors of the right elements, where they need not be exact.
struct Errors {
  // A float's is taken relative to the size of the exact values, and an integer's in steps.
  void AddFloat(double y, double exact) {
    squares += (y - exact) * (y - exact);
    scale += exact * exact;
  }
  void AddCode(double y, double exact) {
    squares += (y - exact) * (y - exact);
    sum += y - exact;
    ++scale;
  }

  double squares = 0, sum = 0, scale = 0;
};

class Tally {
 public:
  // Starts a call, whose output is pictured as `steps` by `cells`.
  void BeginCall(int call, int64_t steps, int64_t cells);
  // Error over bound for one output element; above 1 it is wrong.
  void Picture(int64_t step, int64_t cell, double ratio);

  // A wrong element. For the first, `describe` gives the place, the value and what was allowed.
  template <typename Describe>
  void Wrong(FailureKind kind, Position position, double error, Deviation deviation,
             Describe describe) {
    if (!failure_) First(kind, position, deviation, describe());
    // In a sequence, each step follows from the one before.
    const bool by_itself = !spread && call_ == failure_->call && position.step == failure_->step;
    if (by_itself) failure_->deviation = std::max(failure_->deviation, deviation);
    ++failure_->wrong_elements;
    if (std::isnan(error)) error = INFINITY;
    failure_->max_error = std::max(failure_->max_error, error);
    if (!spread) failure_->first_error = std::max(failure_->first_error, error);
  }
  // An output that has no result to be held to.
  void Skip() { ++elements, ++weak; }
  bool failed() const { return failure_.has_value(); }

  // Of the outputs so far: how many, how many of those say little, and whether one constant would
  // have passed for all.
  int64_t elements = 0, weak = 0;
  bool constant_passes = true;
  double bound_used = 0;
  Errors errors;
  bool spread = false;  // what is being compared follows from something wrong

  Verdict Finish(bool constant_on_purpose) &&;

 private:
  void First(FailureKind kind, Position position, Deviation deviation,
             const std::string& description);
  void EndCall();

  int call_ = 0;
  int64_t counted_ = 0;  // elements of the calls before this one
  int64_t largest_output_ = 0;
  ErrorMap map_;
  std::optional<Failure> failure_;
};

Verdict FailedVerdict(Failure failure);

}  // namespace lockstep
