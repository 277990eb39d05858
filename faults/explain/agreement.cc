#include "faults/explain/agreement.h"

#include "conformance/judge/compare.h"

namespace lockstep::faults {
namespace {

// The largest, relative to values above 1, over the outputs and the states that both show.
double Difference(const std::vector<CallResult>& one, const std::vector<CallResult>& other) {
  double largest = one.size() == other.size() ? 0 : INFINITY;
  const auto compare = [&](const Array& a, const Array& b) {
    if (a.type != b.type || a.bytes.size() != b.bytes.size()) largest = INFINITY;
    if (a.bytes == b.bytes) return;
    for (int64_t index = 0, count = a.size(); index < count && largest < INFINITY; ++index) {
      const double distance = Distance(a, b, index);
      if (distance == 0) continue;
      const double relative = distance / std::max(1.0, std::fabs(a.Get(index)));
      largest = std::isnan(relative) ? INFINITY : std::max(largest, relative);
    }
  };
  for (size_t call = 0; call < one.size() && largest < INFINITY; ++call) {
    const CallResult &a = one[call], &b = other[call];
    if (a.outputs.size() != b.outputs.size()) return INFINITY;
    for (size_t output = 0; output < a.outputs.size(); ++output)
      compare(a.outputs[output], b.outputs[output]);
    for (size_t state = 0; state < std::min(a.states.size(), b.states.size()); ++state) {
      if (a.states[state] && b.states[state]) compare(*a.states[state], *b.states[state]);
    }
  }
  return largest;
}

}  // namespace

bool Agree(Mode mode, const Profile& profile, const Expectation& expected, const Outcome& target,
           const Outcome& planted) {
  if (target.ending != planted.ending) return false;
  if (target.ending != Ending::kCompleted) return target.message == planted.message;
  const auto close = [&](const std::vector<CallResult>& own, const std::vector<CallResult>& other) {
    const double difference = Difference(own, other);
    if (difference == 0 || !HasBounds(mode)) return difference == 0;
    const double rounding = std::max(1e-4, 4 * LimitsOf(profile.arithmetic.value_format).unit);
    return difference <= std::min(rounding, Difference(own, expected.calls) / 8);
  };
  // A second pass is kept only where it differs from the first.
  const auto last = [](const Outcome& outcome) -> const std::vector<CallResult>& {
    return outcome.second_calls.empty() ? outcome.calls : outcome.second_calls;
  };
  return close(target.calls, planted.calls) && close(last(target), last(planted));
}

}  // namespace lockstep::faults
