// Follows the calls of a float or hybrid recurrent case, step by step, in intervals.
#pragma once

#include <functional>

#include "conformance/judge/step_bounds.h"
#include "conformance/judge/tally.h"
#include "models/ops/instance.h"

namespace lockstep {

class CaseBounds {
 public:
  // Gets an output element's place, its index and its bound. Returns what h goes on from.
  using Visit = std::function<Interval(Position, int64_t index, Interval bound)>;

  CaseBounds(const Model& model, const Profile& profile);

  // Starts the next call. Its view holds until the one after.
  const lockstep_op& Apply(const Call& call);
  // Visits the call's output. False if a sum may overflow, so that no bound holds from there on.
  bool Walk(const Visit& visit);

  bool IsWeak(Interval bound) const {
    return 2 * bound.radius() > profile_.weak_width * std::max(1.0, bound.magnitude());
  }
  // Whether a hybrid level has been in doubt, which puts right values at the ends of their bounds.
  bool met_tie() const { return met_tie_; }

  std::vector<Intervals> states;  // as Model::StateTensors()

 private:
  const Profile& profile_;
  const std::vector<int> state_tensors_;
  Instance instance_;
  lockstep_op op_ = {};
  bool started_ = false, met_tie_ = false;
};

}  // namespace lockstep
