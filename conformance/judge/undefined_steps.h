// The steps of a recurrent case for which the reference has no result: those with an integer
// overflow or a minute hybrid row, and all that follow in the same row until its state is set anew.
// Where elements are judged one by one, each counts as a row.
#pragma once

#include <map>
#include <vector>

#include "conformance/judge/tally.h"
#include "models/ops/case.h"
#include "reference/trace.h"

namespace lockstep {

class UndefinedSteps {
 public:
  // The next call, with the view that it ran on and the trace that it left.
  void Add(const Model& model, const Call& call, const lockstep_op& op,
           const reference::Trace& trace);

  // For an element of an output, or of a state after the call.
  bool Has(int call, Position position) const;

 private:
  // By direction and row, the first such step in the order of computing.
  using Rows = std::map<std::pair<bool, int>, int>;
  std::vector<Rows> calls_;
};

}  // namespace lockstep
