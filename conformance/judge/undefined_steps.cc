#include "conformance/judge/undefined_steps.h"

#include <climits>

#include "models/ops/view.h"

namespace lockstep {

void UndefinedSteps::Add(const Model& model, const Call& call, const lockstep_op& op,
                         const reference::Trace& trace) {
  const auto is_set = [&](int state) {
    return call.reset || std::ranges::count(call.writes, state, &Write::tensor) > 0;
  };
  const bool carries = !calls_.empty() && !std::ranges::all_of(model.StateTensors(), is_set);
  Rows rows = carries ? calls_.back() : Rows();
  for (auto& [row, first] : rows) first = row.first ? INT_MAX : 0;
  for (const auto& [backward, row, done] : trace.undefined())
    rows.try_emplace({backward, row},
                     backward ? PartsOf(op).back().sequence.steps - 1 - done : done);
  calls_.push_back(std::move(rows));
}

bool UndefinedSteps::Has(int call, Position position) const {
  if (call >= std::ssize(calls_)) return false;
  const auto first = calls_[call].find({position.backward, position.row});
  if (first == calls_[call].end()) return false;
  return position.step < 0 ||
         (position.backward ? position.step <= first->second : position.step >= first->second);
}

}  // namespace lockstep
