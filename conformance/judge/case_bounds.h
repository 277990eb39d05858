// Follows the calls of a float or hybrid case, step by step, in intervals.
#pragma once

#include <functional>

#include "conformance/judge/step_bounds.h"
#include "conformance/judge/tally.h"
#include "models/ops/instance.h"

namespace lockstep {

class CaseBounds {
 public:
  struct Element {
    std::string_view direction;  // "forward" or "backward", if there are two
    Position position;           // its element counts from the start of the row of its output
    int output;
    int64_t index;            // in that output
    int column;               // in the rows of all outputs, side by side
    double largest_argument;  // of any gate in its step
  };

  // Gets an output element and its bound. Returns what h goes on from.
  using Visit = std::function<Interval(const Element&, Interval bound)>;

  CaseBounds(const Model& model, const Profile& profile, Basis basis = Basis::kWorstCase);

  // Starts the next call. Its view holds until the one after.
  const lockstep_op& Apply(const Call& call);
  // Visits the call's outputs, each direction in the order of its steps. A step whose data is not
  // finite, or may overflow, has unbounded outputs and leaves its row's c unknown. False if one
  // did.
  bool Walk(const Visit& visit);

  bool IsWeak(Interval bound) const {
    return 2 * bound.radius() > profile_.weak_width * std::max(1.0, bound.magnitude());
  }
  // Whether a hybrid level or a clamp has been in doubt, which puts right values at the ends of
  // their bounds.
  bool met_tie() const { return met_tie_; }
  double longest_sum() const { return longest_sum_; }

  std::vector<Intervals> states;  // as Model::StateTensors()

 private:
  bool WalkPart(const lockstep_op& part, std::span<Intervals> own_states, Element first,
                const Visit& visit);

  const Profile profile_;
  const Basis basis_;
  double longest_sum_ = 0;
  const std::vector<int> state_tensors_;
  Instance instance_;
  const lockstep_op* op_ = nullptr;
  lockstep_op dense_ = {};
  bool started_ = false, met_tie_ = false;
};

}  // namespace lockstep
